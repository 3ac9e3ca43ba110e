#include "simulated_person.h"

#include "base/json.h"
#include "base/process.h"
#include "commands/operations.h"
#include "simulated_agents.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

namespace loops::simulation {

void Person::drop_spec(bool is_wide) {
    Json spec{{"title", "job"}, {"body", "request"}, {"name", fmt::format("job-{}", specs_ + 1)}};
    if (is_wide) {
        spec["tasks"] = random_tasks(dice_, 8);
        for (Json& task : spec["tasks"]) {
            task.erase("depends_on");
        }
    } else if (dice_.percent(65)) {
        spec["tasks"] = random_tasks(dice_, 5);
    } else if (dice_.percent(40)) {
        spec.update({{"mode", "loop"}, {"completion_promise", "it works"}});
    }
    spec["verify"] = is_wide || dice_.percent(60) ? "check" : "";
    spec["until"] = dice_.percent(40) ? "check" : "";
    spec["approve_plan"] = dice_.percent(12);
    spec["budget_usd"] = dice_.percent(40) ? 0.5 : 20;
    if (dice_.percent(commits_ > 0 ? 70 : 40)) {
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
                                           "+0000\ndata 0\n{}M 644 inline {}\ndata <<END\n{}\nEND\n"
                                           "M 644 inline {}\ndata <<END\nstrict\nEND\n",
                                           commits_ == 0 ? "" : "from refs/heads/main^0\n",
                                           dice_.percent(50) ? "shared" : "upstream", commits_, guard_file);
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
    const std::string card = card_id(job.id, tasks.empty() ? "" : tasks[dice_.below(tasks.size())].id);
    const auto ask = [&](const char* operation, const std::string& id, Json inputs = Json::object()) {
        inputs["id"] = id;
        (void)guarded([&] { return commands::perform(operation, store_, inputs); });
    };
    switch (dice_.below(16)) {
    case 0: ask("cancel", job.id); break;
    case 1: ask("cancel", card); break;
    case 2: ask("skip", card); break;
    case 3:
    case 4: ask("comment", job.id, {{"text", "one more thing"}, {"reopen", true}}); break;
    case 5:
    case 6:
    case 7:
        job.repo.empty() ? void() : commit_upstream();
        ask("sync", job.id);
        break;
    case 8:
    case 9:
    case 10: ask("approve", job.id); break;
    case 11: ask("comment", job.id, {{"text", "think again"}}); break;
    default: ask("unblock", card);
    }
}

void Person::follow_advice(const Job& job) {
    const Json shown = commands::perform("show", store_, {{"id", job.id}});
    const auto is_stopped = [](const Json& task) { return task["needs_person"] == true; };
    const auto task = std::ranges::find_if(shown["tasks"], is_stopped);
    const Json& actions =
        needs_person(job) || task == shown["tasks"].end() ? shown["actions"] : (*task)["actions"];
    const auto fix = std::ranges::find(actions, "fix_verify",
                                       [](const Json& action) { return text_member(action, "name"); });
    const Json& action =
        fix != actions.end() && contains(job.why.reason, "--fix-verify") ? *fix : actions.at(0);
    REQUIRE_MESSAGE((action["name"] == name_of(job.why.remedy.kind) || action["name"] == "fix_verify"),
                    "invariant 8: no action frees it: ", job.why.reason);
    const auto reply = guarded(
        [&] { return commands::perform(text_member(action, "operation"), store_, action["arguments"]); });
    CHECK_MESSAGE(bool(reply),
                  "invariant 8: its own advice is refused: ", reply ? "" : reply.error().message());
}

} // namespace loops::simulation
