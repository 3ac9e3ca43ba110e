#include "together/together.h"

#include "attempts/folders.h"
#include "base/ids.h"
#include "git/merge.h"
#include "git/transport.h"
#include "landing/conflicts.h"
#include "model/repo_url.h"
#include "policy/gate/rules.h"
#include "trial/trial_home.h"
#include "trial/trial_sandbox.h"
#include "upstream/prerequisites.h"
#include "upstream/upstream.h"

#include <fmt/core.h>

namespace loops::together {
namespace {

/// Merges and checks the branches of one group.
class Bench {
public:
    Bench(Store& store, Group& group, const std::function<void(const std::string&)>& say,
          const std::stop_token& stop)
        : store_(store), group_(group), say_(say), stop_(stop) {
        for (const char* folder : {"mirrors", "snapshots", "dependencies"}) {
            place_.share(folder);
        }
    }

    void run() {
        say_("Fetching " + group_.repo);
        const Job job = stand_in_for(group_.jobs.front());
        upstream::meet_prerequisites(home_, config_, job, stop_);
        const policy::Fetched fetched = upstream::open_job({mirror_, config_, job, wall_time()}, {}, stop_);
        group_.base = fetched.base;
        group_.base_branch = fetched.base_branch;
        heads_ = git::Repository(mirror_).references(git::fetched_branches);
        std::vector<JobId> ids;
        for (const Job& each : group_.jobs) {
            group_.has_checks = group_.has_checks || !policy::checks_of(config_.options_for(each)).empty();
            ids.push_back(each.id);
        }
        group_.order = find_merge_order(ids, [&](const std::vector<JobId>& some) { return attempt(some); });
        const auto fails_alone = [](const LeftBehind& left) {
            return left.with.empty() && left.tried.clash == Clash::red;
        };
        if (const auto left = std::ranges::find_if(group_.order.left, fails_alone);
            left != group_.order.left.end()) {
            say_("Checking the base alone");
            group_.base_failure = failure_of(job_called(left->job), Check::verify, group_.base);
        }
    }

private:
    [[nodiscard]] const Job& job_called(const JobId& id) const {
        return *std::ranges::find(group_.jobs, id, &Job::id);
    }

    /// A job of the trial's home with the same settings.
    [[nodiscard]] Job stand_in_for(const Job& job) const {
        Job own{.id = JobId(home_.root.filename()),
                .repo = job.repo,
                .options = job.options,
                .state = JobState::running,
                .created_at = wall_time()};
        own.branch = {.name = "job/" + own.id,
                      .base_name = group_.base_branch,
                      .base = group_.base,
                      .tip = group_.base};
        std::ranges::copy(store_.board().allowed_hosts(job.id), std::back_inserter(own.options.allow));
        return own;
    }

    Tried attempt(const std::vector<JobId>& ids) {
        say_("Trying " + join(ids, " + "));
        const git::Repository repository(mirror_);
        CommitId commit = group_.base;
        for (const JobId& id : ids) {
            const Job& job = job_called(id);
            // What people have pushed to it would be merged too.
            const CommitId head =
                heads_.contains(job.branch.name) ? heads_.at(job.branch.name) : job.branch.tip;
            // A forge settles no conflict by itself, not even one in a changelog.
            Strings paths;
            for (const git::Clash& clash : git::merge_commits(repository, commit, head).clashes) {
                paths.push_back(
                    clash.ours.value_or(clash.theirs.value_or(clash.ancestor.value_or(git::Entry{}))).path);
            }
            if (!paths.empty()) {
                return {Clash::conflict, one_line(join(paths, ", "), 400)};
            }
            commit = repository.write_commit({landing::merge_work(repository, commit, head).tree,
                                              {commit, head},
                                              "Merge " + job.branch.name + '\n'},
                                             config_.settings.author, wall_time());
        }
        std::set<Strings> done;
        for (const JobId& id : ids) {
            const JobOptions options = config_.options_for(job_called(id));
            for (const Check check : policy::checks_of(options)) {
                const bool is_new =
                    done.insert({policy::command_in(options.setup), policy::check_command(check, options),
                                 options.sandbox.image.value_or("")})
                        .second;
                if (std::string failure = is_new ? failure_of(job_called(id), check, commit) : "";
                    !failure.empty()) {
                    return {Clash::red, std::move(failure)};
                }
            }
        }
        return {};
    }

    /// "" if it passes from cold.
    std::string failure_of(const Job& job, Check check, const CommitId& commit) {
        if (policy::check_command(check, config_.options_for(job)).empty()) {
            return "";
        }
        Attempt attempt{.id = AttemptId(random_id()),
                        .job = JobId(home_.root.filename()),
                        .kind = AttemptKind::probe,
                        .runtime = config_.settings.runtime,
                        .token = random_token(),
                        .commit = commit,
                        .probe = Probe{.check = check, .commit = commit}};
        board_.write([&] {
            board_.save(stand_in_for(job), wall_time());
            board_.save(attempt);
        });
        attempts::Run run({board_, home_, config_, attempt.id, wall_time()}, runtime_);
        if (!trial::run_sandbox(run, {}, stop_).has_ended) {
            throw Error("it was interrupted");
        }
        const policy::Evidence evidence = trial::collect_evidence(run);
        runtime_->remove(attempt.id);
        attempts::remove_folder(home_, attempt.id);
        attempt.state = AttemptState::closed;
        board_.write([&] { board_.save(attempt); });
        const std::string subject = fmt::format("`{}`", name_of(check));
        if (evidence.was_interrupted()) {
            throw Error(policy::failure_reason(subject, evidence));
        }
        if (evidence.tests.failed > 0 && (!evidence.exited_well() || policy::guards_checks(run.options))) {
            return fmt::format("{} fails {}: {}", subject,
                               count_of(static_cast<std::size_t>(evidence.tests.failed), "test"),
                               one_line(join(evidence.tests.failures, ", "), 400));
        }
        return evidence.exited_well() ? "" : policy::failure_reason(subject, evidence);
    }

    Store& store_;
    Group& group_;
    const std::function<void(const std::string&)>& say_;
    const std::stop_token& stop_;
    const Config& config_ = store_.config().value();
    trial::TrialHome place_{store_.home(), config_.settings};
    const Home& home_ = place_.home();
    fs::path mirror_ = home_.mirror(group_.jobs.front());
    board::Board board_{home_.database()};
    std::shared_ptr<sandbox::Runtime> runtime_ =
        sandbox::make_runtime(config_.settings.runtime, home_, config_.settings);
    std::map<std::string, CommitId> heads_;
};

} // namespace

std::vector<Group> try_together(Store& store, const std::string& repo,
                                const std::function<void(const std::string&)>& say,
                                const std::stop_token& stop) {
    std::vector<Job> waiting = store.board().unreviewed_jobs(-1);
    // A job that is stacked on another is younger than it.
    std::ranges::sort(waiting, {}, &Job::serial);
    std::map<std::pair<std::string, std::string>, Group> by_base;
    for (Job& job : waiting) {
        if (!job.branch.pushed.empty() && (repo.empty() || repo_identity(repo) == repo_identity(job.repo))) {
            Group& group =
                by_base[{repo_identity(job.repo), store.config()->options_for(job).base_branch.value_or("")}];
            group.repo = job.repo;
            group.jobs.push_back(std::move(job));
        }
    }
    std::vector<Group> groups;
    for (auto& [base, group] : by_base) {
        const auto tried = guarded([&, &group = group] { Bench(store, group, say, stop).run(); });
        if (stop.stop_requested()) {
            throw Error("it was interrupted");
        }
        group.failure = tried ? "" : tried.error().message();
        groups.push_back(std::move(group));
    }
    return groups;
}

} // namespace loops::together
