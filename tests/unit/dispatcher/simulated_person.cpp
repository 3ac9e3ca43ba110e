#include "simulated_person.h"

#include "base/json.h"
#include "base/process.h"
#include "commands/limits.h"
#include "commands/steer.h"
#include "policy/spend/budget.h"
#include "simulated_agents.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

namespace loops::simulation {

void Person::drop_spec() {
    Json spec{{"title", "job"}, {"body", "request"}, {"name", fmt::format("job-{}", specs_ + 1)}};
    if (dice_.percent(65)) {
        spec["tasks"] = random_tasks(dice_, 5);
    } else if (dice_.percent(40)) {
        spec.update({{"mode", "loop"}, {"completion_promise", "it works"}});
    }
    for (const char* check : {"verify", "until"}) {
        spec[check] = dice_.percent(40) ? "check" : "";
    }
    spec["approve_plan"] = dice_.percent(12);
    spec["budget_usd"] = dice_.percent(40) ? 0.5 : 20;
    if (dice_.percent(commits_ > 0 ? 70 : 20)) {
        commit_upstream();
        spec["repo"] = origin_.string();
    }
    if (const std::string earlier = fmt::format("job-{}", specs_);
        store_.board().job_named(earlier) && dice_.percent(40)) {
        spec["after"] = Strings{earlier};
    }
    write_file(store_.home().queue() / fmt::format("{}.json", ++specs_), json_text(spec));
}

void Person::commit_upstream() {
    if (away_) {
        return;
    }
    if (commits_ == 0) {
        REQUIRE(
            run_command({.argv = {"git", "init", "--quiet", "--bare", "--template=", "-b", "main", origin_}})
                ->succeeded());
    }
    // Agents write "shared" too, so some of these commits conflict with their work.
    const std::string stream = fmt::format("commit refs/heads/main\ncommitter Test <test@localhost> 1 "
                                           "+0000\ndata 0\n{}M 644 inline {}\ndata <<END\n{}\nEND\n",
                                           commits_ == 0 ? "" : "from refs/heads/main^0\n",
                                           dice_.percent(50) ? "shared" : "upstream", commits_);
    ++commits_;
    REQUIRE(run_command({.argv = {"git", "fast-import", "--quiet"}, .folder = origin_, .input = stream})
                ->succeeded());
}

void Person::set_origin_away(bool away) {
    if (commits_ > 0 && std::exchange(away_, away) != away) {
        const fs::path elsewhere = origin_.string() + ".away";
        fs::rename(away ? origin_ : elsewhere, away ? elsewhere : origin_);
    }
}

void Person::steer() {
    std::vector<Job> jobs = store_.board().open_jobs();
    std::ranges::copy(store_.board().finished_jobs(-1), std::back_inserter(jobs));
    if (jobs.empty()) {
        return;
    }
    const Job& job = jobs[dice_.below(jobs.size())];
    const std::vector<Task> tasks = store_.board().tasks(job.id);
    const std::string& card = tasks.empty() ? job.id : tasks[dice_.below(tasks.size())].id;
    switch (dice_.below(16)) {
    case 0: (void)commands::cancel(store_, job.id); break;
    case 1: (void)commands::cancel(store_, card); break;
    case 2: (void)commands::skip(store_, card); break;
    case 3:
    case 4: (void)commands::reopen(store_, job.id, "one more thing"); break;
    case 5:
    case 6:
    case 7:
        job.repo.empty() ? void() : commit_upstream();
        (void)commands::sync(store_, job.id);
        break;
    case 8:
    case 9:
    case 10: (void)commands::approve(store_, job.id); break;
    case 11: (void)commands::comment(store_, job.id, "think again"); break;
    default: (void)commands::retry(store_, card, "");
    }
}

void Person::follow_advice(const Job& job) {
    const Strings words = split(job.why.command, ' ');
    REQUIRE_MESSAGE(words.size() >= 3, "invariant 8: no command frees it: ", job.why.reason);
    const std::string& verb = words[1];
    const std::string& card = words[2];
    Result<Reply> reply = Error("it offers " + job.why.command);
    if (contains(job.why.reason, "--fix-verify") && job.hold == JobHold::base_check) {
        reply = commands::fix_verify(store_, card, "");
    } else if (one_of(verb, "retry", "unblock")) {
        reply = commands::retry(store_, card, "go on");
    } else if (verb == "approve") {
        reply = commands::approve(store_, card);
    } else if (verb == "cancel") {
        reply = commands::cancel(store_, card);
    } else if (verb == "sync") {
        reply = commands::sync(store_, card);
    } else if (verb == "budget") {
        reply = commands::budget(store_, card,
                                 {.usd = policy::job_cap(job, store_.lenient_config()).usd.value() + 1});
    }
    CHECK_MESSAGE(bool(reply),
                  "invariant 8: its own advice is refused: ", reply ? "" : reply.error().message());
}

} // namespace loops::simulation
