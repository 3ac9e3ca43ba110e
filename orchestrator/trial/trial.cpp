#include "trial/trial.h"

#include "base/ids.h"
#include "formats/names.h"

#include "model/repo_url.h"
#include "policy/job/service_rules.h"
#include "trial/search.h"
#include "trial/strength_runs.h"
#include "trial/trial_check.h"
#include "upstream/login.h"
#include "upstream/prerequisites.h"
#include "upstream/remote.h"
#include "upstream/upstream.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

landing::JobMirror mirror_of(const Trial& trial) {
    return {trial.place.home().mirror(trial.job), trial.config, trial.job, wall_time()};
}

void make_trial_job(Trial& trial, const std::string& url) {
    const Home& home = trial.place.home();
    Job& job = trial.job;
    job = {.id = JobId(home.root.filename()),
           .repo = without_credentials(url),
           .options = trial.request.options,
           .state = JobState::running,
           .created_at = wall_time()};
    job.branch.name = trial.config.options_for(job).branch.value_or("job/" + random_id());
    if (job.repo == url) {
        trial.place.share("mirrors");
    } else {
        // In a mirror of its own: a token on trial must not replace one that jobs rely on.
        upstream::keep_url_credentials(home.mirror(job), url);
    }
    job.options.fix_verify = false; // A trial is there to run `verify`, whatever the entry says.
    trial.report.repo = job.repo;
    trial.report.has_entry = trial.config.settings.repos.contains(repo_identity(job.repo));
}

TrialStep timed_step(Trial& trial, void (*step)(Trial&)) {
    const SteadyTime began = steady_time();
    const auto done = guarded([&] { step(trial); });
    trial.request.heed_stop();
    return {done ? "" : done.error().message(), steady_time() - began};
}

void fetch_base(Trial& trial) {
    upstream::meet_prerequisites(trial.place.home(), trial.config, trial.job, trial.request.stop);
    const policy::Fetched fetched = upstream::open_job(mirror_of(trial), {}, trial.request.stop);
    trial.report.base = trial.job.branch.tip = trial.job.branch.base = fetched.base;
    trial.report.base_branch = trial.job.branch.base_name = fetched.base_branch;
    std::ranges::copy(fetched.notes, std::back_inserter(trial.report.notes));
}

void try_push(Trial& trial) {
    const auto remote = upstream::remote_of(mirror_of(trial), trial.request.stop);
    git::rehearse_push(remote, trial.job.branch.base, trial.job.branch.name).value();
}

TrialReport try_repository(Store& store, const TrialRequest& request, const std::string& url) {
    const Config& config = store.config().value();
    Trial trial{request, store.home(), config, store.board().allowed_hosts(""),
                TrialHome(store.home(), config.settings)};
    TrialReport& report = trial.report;
    trial.runtime = sandbox::make_runtime(config.settings.runtime, trial.place.home(), config.settings);
    make_trial_job(trial, url);
    config.expand(config.options_for(trial.job).env).value();
    trial.runtime->probe();
    std::ranges::copy(sandbox::texts_of(trial.runtime->shortcomings()), std::back_inserter(report.notes));
    request.say("Fetching " + trial.job.repo);
    report.fetch = timed_step(trial, fetch_base);
    if (report.fetch.failure.empty()) {
        report.push = timed_step(trial, try_push);
        find_entry(trial);
        if (report.ran_nothing()) {
            report.notes.emplace_back(
                "The trial does not pass, because it had no `setup` and no `verify` to run.");
        }
    }
    if (request.strength) {
        report.strength = measure_strength(trial, *request.strength);
    }
    return report;
}

} // namespace

void TrialRequest::heed_stop() const {
    if (stop.stop_requested()) {
        throw Error("the trial was interrupted");
    }
}

std::array<TrialReport::NamedStep, 4> TrialReport::steps() const {
    return {{{"fetch", fetch}, {"push", push}, {"setup", setup}, {"verify", verify}}};
}

Duration TrialReport::sandbox_time() const {
    return setup.value_or(TrialStep{}).took + verify.value_or(TrialStep{}).took;
}

bool TrialReport::passed() const {
    return !ran_nothing() && std::ranges::none_of(steps(), [](const NamedStep& named) {
        return named.second && !named.second->failure.empty();
    });
}

bool TrialReport::ran_well() const {
    return !ran_nothing() && setup.value_or(TrialStep{}).failure.empty() &&
           verify.value_or(TrialStep{}).failure.empty();
}

std::string TrialReport::shortfall() const {
    for (const auto& [name, step] : {NamedStep{"setup", setup}, NamedStep{"verify", verify}}) {
        if (step && !step->failure.empty()) {
            return fmt::format("`{}` {}", name, step->failure);
        }
    }
    if (!verify) {
        return "there is no `verify`";
    }
    if (tests.failed > 0) {
        return "`verify` exits with 0, though its runner reports " +
               count_of(static_cast<std::size_t>(tests.failed), "failure");
    }
    if (tests.passed > 0) {
        return "";
    }
    return tests.is_known() || !may_have_tests ? "`verify` ran no test"
                                               : "the output of `verify` has no count of tests";
}

bool TrialReport::may_be_saved() const {
    return passed() && verify &&
           (has_counted_tests() || (!tests.is_known() && may_have_tests && drafted_by.empty()));
}

std::string TrialReport::doubt() const {
    Strings doubts{shortfall(), drafted_by.empty() ? "" : "a model wrote the entry"};
    // A candidate can pass merely because it leaves out the tests that failed in another.
    const auto fullest = std::ranges::max_element(misses, {}, &Miss::tests_passed);
    if (fullest != misses.end() && tests.is_known() && tests.passed < fullest->tests_passed * 9 / 10) {
        doubts.push_back(fmt::format("it passes {}, and a run that failed passed {}",
                                     count_of(static_cast<std::size_t>(tests.passed), "test"),
                                     fullest->tests_passed));
    }
    if (tests.skipped > 0 && !policy::names_services(entry) &&
        std::ranges::any_of(misses, &Miss::had_services)) {
        doubts.push_back("it leaves out the repository's services, and skips " +
                         count_of(static_cast<std::size_t>(tests.skipped), "test"));
    }
    std::erase(doubts, "");
    return join(doubts, "; ");
}

TrialReport run_trial(Store& store, const TrialRequest& request) {
    const auto repo = formats::repo_location(request.repo);
    if (!repo) {
        throw bad_input(formats::scrub_urls(repo.error().message()));
    }
    return try_repository(store, request, formats::absolute_repo(*repo, request.folder));
}

} // namespace loops::trial
