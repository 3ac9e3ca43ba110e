#include "trial/search.h"

#include "git/index.h"
#include "model/repo_url.h"
#include "policy/job/service_rules.h"
#include "trial/candidates.h"
#include "trial/drafting/drafting.h"
#include "trial/needs.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

constexpr std::size_t most_candidates_run = 6;
constexpr Bytes largest_file_read = mib;

RepoFiles files_of(const git::Repository& repository, const CommitId& commit) {
    git::Index index(repository);
    index.read_tree(repository.commit(commit).tree);
    std::map<std::string, git::Entry> entries;
    std::set<std::string> paths;
    for (git::Entry& entry : index.entries()) {
        paths.insert(entry.path);
        entries.emplace(entry.path, entry);
    }
    return {std::move(paths), [&repository, entries = std::move(entries)](const std::string& path) {
                const git::Entry& entry = entries.at(path);
                const bool is_read =
                    entry.is_regular() && repository.blob_size(entry.id) <= largest_file_read;
                return is_read ? repository.blob(entry.id) : "";
            }};
}

/// Orders runs by how far they got.
auto progress_of(const TrialReport& run) {
    return std::tuple(run.has_counted_tests(), run.tests.passed, run.ran_well() && !run.tests.is_known(),
                      run.verify.has_value(), run.peak_disk > 0);
}

class Search {
public:
    explicit Search(Trial& trial) : trial_(trial) {}

    void run() {
        const bool has_commands = (known_.setup || (fetched_.has_entry && known_.verify)) &&
                                  (known_.verify || !request_.is_for_saving);
        if (!has_commands) {
            try_candidates();
        }
        if (!best_) {
            try_options({}, {}, {});
        }
        if (!has_commands && !known_.verify && !best_->report.has_counted_tests()) {
            ask_model();
        }
        trial_.job.options = best_->options;
        TrialReport& report = trial_.report = best_->report;
        report.misses = misses_;
        if (!report.misses.empty() && !best_->report.shortfall().empty()) {
            report.misses.erase(report.misses.begin() + best_->place_in_misses);
        }
        report.spent = spent_;
        report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
        if (report.ran_well() && (request_.is_for_saving || !has_commands) && !request_.shell) {
            report.entry.sandbox = overlaid(report.entry.sandbox, raised_caps(report, known_.sandbox));
        }
    }

private:
    struct Tried {
        JobOptions options; // The job's.
        TrialReport report;
        std::ptrdiff_t place_in_misses = 0;
    };

    void try_candidates() {
        const git::Repository repository(trial_.place.home().mirror(trial_.job));
        const RepoFiles files = files_of(repository, trial_.job.branch.base);
        const Survey found = survey(files);
        notes_ = found.notes;
        fetched_.lockfiles = found.lockfiles;
        fetched_.may_have_tests = known_.verify || files.has_tests();
        for (const Candidate& candidate : found.candidates) {
            if (runs_ < most_candidates_run && !is_settled()) {
                try_candidate(candidate);
            }
        }
    }

    [[nodiscard]] bool is_settled() const {
        // The user's own `verify` is the user's to judge, and a shell is opened once.
        return best_ && (best_->report.has_counted_tests() || (known_.verify && best_->report.ran_well()) ||
                         request_.shell);
    }

    /// Gives the run, unless an earlier one shows that it would fail.
    const TrialReport* try_candidate(const Candidate& candidate, const std::string& model = "") {
        const bool picks_image = !known_.sandbox.image && has_containers(trial_.config.settings.runtime);
        const TrialReport* run = nullptr;
        for (const auto plan : {plan_image, plan_debian_image}) {
            const ImagePlan image = picks_image ? plan(candidate.tools, project_) : ImagePlan{};
            if (!missing_images_.contains(image.name)) {
                run = try_options(candidate, image, model);
                if (run == nullptr || run->peak_disk > 0 || image.name.empty() ||
                    !trial_.runtime->image_id(image.name).empty()) {
                    break;
                }
                missing_images_.insert(image.name);
                --runs_;
            }
            if (!model.empty()) {
                break; // It can choose another itself.
            }
        }
        return run;
    }

    /// `found` under what the user has given, by flags or in the entry.
    [[nodiscard]] JobOptions under_given(const JobOptions& found, const ImagePlan& image) const {
        JobOptions options = given_;
        if (!known_.setup && !found.setup.value_or("").empty()) {
            options.setup = found.setup;
        }
        options.verify = known_.verify ? options.verify : found.verify;
        if (!image.name.empty()) {
            options.sandbox.image = image.name;
        }
        std::ranges::copy_if(found.env, std::inserter(options.env, options.env.end()),
                             [&](const auto& variable) { return !known_.env.contains(variable.first); });
        if (known_.services.empty() && !known_.compose_file) {
            options.services = found.services;
            options.compose_file = found.compose_file;
        }
        return options;
    }

    const TrialReport* try_options(const Candidate& candidate, const ImagePlan& image,
                                   const std::string& model) {
        JobOptions options = under_given(candidate.options, image);
        Strings setting{image.name, options.setup.value_or(""), options.compose_file.value_or(""),
                        std::to_string(options.services.size()), std::to_string(options.env.size())};
        Strings whole = setting;
        whole.push_back(options.verify.value_or(""));
        if (model.empty() && (failed_setups_.contains(setting) || !tried_.insert(whole).second)) {
            return nullptr;
        }
        if (!candidate.sources.empty()) {
            request_.say("Trying what follows from " + join(candidate.sources, ", ") +
                         (image.name.empty() ? "" : ", in " + image.name));
        }
        if (!image.dockerfile.empty()) {
            trial_.place.add_image(image.folder(), image.dockerfile);
        }
        TrialReport& run = trial_.report;
        do {
            trial_.job.options = options;
            run = fetched_;
            run.sources = candidate.sources;
            run.image = image;
            run.drafted_by = model;
            run.entry = options;
            check_base(trial_);
        } while (raise_met_cap(run, options.sandbox));
        ++runs_;
        if (run.setup && !run.setup->failure.empty()) {
            failed_setups_.insert(setting);
        }
        if (!best_ || progress_of(run) > progress_of(best_->report)) {
            best_ = {options, run, std::ssize(misses_)};
        }
        if (const std::string reason = run.shortfall(); !reason.empty()) {
            misses_.push_back({model.empty() ? run.sources : Strings{model}, image.name,
                               options.verify.value_or(""), reason, run.tests.passed,
                               policy::names_services(options)});
        }
        return &run;
    }

    bool raise_met_cap(const TrialReport& run, LimitOverrides& caps) const {
        const LimitOverrides more = raised_caps(run, known_.sandbox);
        if (!request_.is_for_saving || run.ran_well() || (!more.memory && !more.disk)) {
            return false;
        }
        request_.say(more.memory ? "It ran out of memory: trying again with " + size_text(*more.memory)
                                 : "It ran out of disk: trying again with " + size_text(*more.disk));
        caps = overlaid(caps, more);
        return true;
    }

    void ask_model() {
        // With no right to push nothing could be saved, so nothing is spent.
        if (request_.budget <= 0 || !fetched_.push.value_or(TrialStep{}).failure.empty()) {
            return;
        }
        const TrialReport failed = best_->report;
        if (failed.peak_disk == 0 && failed.image.name.empty()) {
            return; // Not even the usual image gave a sandbox, and no draft can mend that.
        }
        const Drafted drafted =
            draft_entry(trial_, failed, [&](const Candidate& draft, const std::string& model) {
                const TrialReport* run = try_candidate(draft, model);
                return run != nullptr ? Result<TrialReport>(*run) : Error("that image cannot be had here");
            });
        spent_ = drafted.spent;
        if (!drafted.note.empty()) {
            notes_.push_back(drafted.note);
        }
    }

    Trial& trial_;
    const TrialRequest& request_ = trial_.request;
    TrialReport fetched_ = trial_.report; // As it is before any run.
    const JobOptions given_ = trial_.job.options;
    const JobOptions known_ = trial_.config.options_for(trial_.job);
    const std::string project_ = fs::path(RepoUrl(trial_.job.repo).path).stem();

    std::optional<Tried> best_;
    std::vector<Miss> misses_;
    std::set<Strings> tried_;
    std::set<Strings> failed_setups_;
    std::set<std::string> missing_images_;
    std::size_t runs_ = 0;
    Usd spent_ = 0;
    Strings notes_;
};

} // namespace

void find_entry(Trial& trial) { Search(trial).run(); }

} // namespace loops::trial
