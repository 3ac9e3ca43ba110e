#include "invariants.h"

#include "board/ledger.h"
#include "git/changes.h"
#include "git/repository.h"
#include "policy/spend/budget.h"
#include "simulated_agents.h"

#include <doctest/doctest.h>

namespace loops::simulation {

void Invariants::note_work(const FakeSandbox& box) {
    const Attempt attempt = board_.attempt(box.sandbox.attempt).value();
    if (attempt.kind == AttemptKind::verify &&
        sandbox::read_exit_record(box.sandbox.folder).value().exit_code == 0) {
        passed_.insert(attempt.commit);
    }
    if (fs::exists(box.sandbox.folder.workspace() / secret_file(box.sandbox.task))) {
        wrote_secret_.emplace(box.sandbox.task, box.sandbox.attempt);
    }
}

std::size_t Invariants::specs_taken() {
    std::size_t taken = board_.open_jobs().size() + board_.finished_jobs(-1).size();
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(home_.queue() / "rejected", missing)) {
        taken += file.extension() == ".json" ? 1 : 0;
    }
    return taken;
}

void Invariants::check_start(const FakeSandbox& box) {
    const sandbox::Sandbox& started = box.sandbox;
    const Attempt attempt = board_.attempt(started.attempt).value();
    const auto is_twin = [&](const FakeSandbox& other) {
        // A job's run from cold and the probes of its questions go side by side.
        const auto subject = [](const Attempt& check) {
            return std::pair(check.kind, check.probe.value_or(Probe{}).question);
        };
        return other.live && other.sandbox.task == started.task &&
               (!attempt.task.empty() ||
                subject(board_.attempt(other.sandbox.attempt).value()) == subject(attempt));
    };
    CHECK_MESSAGE(std::ssize(world_.sandboxes) <= config_.settings.max_parallel, "invariant 1");
    CHECK_MESSAGE(!has(world_.ever_started, started.attempt), "invariant 2: an attempt ran twice");
    CHECK_MESSAGE(std::ranges::count_if(world_.sandboxes, is_twin) == 1, "invariant 2: two live attempts");
    for (const TaskId& id : board_.task(TaskId(started.task)).value_or(Task{}).depends_on) {
        const TaskState state = board_.task(id)->state();
        CHECK_MESSAGE((state != TaskState::done || fs::exists(started.folder.workspace() / id)),
                      "invariant 3");
        CHECK_MESSAGE(is_finished(state), "invariant 3: it started too early");
    }
    if (wrote_secret_.contains(started.task) && attempt.kind == AttemptKind::agent) {
        CHECK_MESSAGE(
            contains(read_file(started.folder.task() / "prompt.md").value(), secret_file(started.task)),
            "invariant 10: the next run is not told what was left out");
    }
}

void Invariants::check_removal(const FakeSandbox& box) {
    const Attempt attempt = board_.attempt(box.sandbox.attempt).value();
    if (attempt.stop == StopCause::fault) {
        return; // It is removed by force, and its files are stored from its folder afterwards.
    }
    CHECK_MESSAGE(!box.live, "a live sandbox was removed");
    CHECK_MESSAGE((attempt.kind != AttemptKind::agent || !attempt.stored.empty()),
                  "invariant 4: work was not stored");
    CHECK_MESSAGE((!box.ended_by_itself || attempt.outcome != Outcome::interrupted),
                  "invariant 2: a result was lost");
    CHECK_MESSAGE((!box.cut_off || attempt.stop != StopCause::none || attempt.outcome != Outcome::failed),
                  "a reboot cost a strike");
}

void Invariants::check_spend() {
    board::Ledger ledger(board_);
    for (const auto& [id, settled] : ledger.settled_by(board::Grouping::job, {})) {
        const Usd cap = policy::job_cap(board_.job(JobId(id)).value(), config_).usd.value();
        CHECK_MESSAGE(settled.usd + ledger.reserved({.job = JobId(id)}).usd <=
                          cap + policy::usd_rounding_error,
                      "invariant 6");
    }
}

void Invariants::check_secrecy() {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(home_.root)) {
        if (entry.is_regular_file() && !entry.path().string().starts_with(home_.unstored().string())) {
            CHECK_MESSAGE(!contains(read_file(entry).value(), simulated_secret),
                          "invariant 7: ", entry.path().string());
        }
    }
}

void Invariants::check_all_stopped_for_a_reason() {
    for (const Job& job : board_.open_jobs()) {
        CHECK_MESSAGE(job.why.command().starts_with("loops "), "invariant 8: ", job.why.reason);
        for (const Task& task : board_.tasks(job.id)) {
            CHECK_MESSAGE((is_finished(task) || !task.why.reason.empty()),
                          "invariant 8: a card has no reason\n", read_file(home_.board_page()).value());
        }
    }
}

void Invariants::check_branch(const Job& job) {
    const fs::path mirror = home_.mirror(job);
    const git::Repository repository(mirror);
    const Strings files = git::list_files(mirror, job.branch.tip);
    std::vector<CommitId> landed;
    for (const Task& task : board_.tasks(job.id)) {
        const bool is_merge = task.origin == Origin::merge;
        const auto runs =
            std::ranges::count(board_.attempts(job.id, task.id), AttemptKind::agent, &Attempt::kind);
        CHECK_MESSAGE(std::ssize(task.work.landed) <= runs + (is_merge ? 1 : 0), "invariant 4");
        CHECK_MESSAGE((task.state() != TaskState::done || is_merge || has(files, task.id)),
                      "invariant 10: done work is not on the branch");
        CHECK_MESSAGE(!has(files, secret_file(task.id)), "invariant 7: a secret is committed");
        if (task.state() == TaskState::done && wrote_secret_.contains(task.id)) {
            CHECK_MESSAGE(contains(join(notes_of(task), "\n"), secret_file(task.id)),
                          "invariant 10: it is not on the card");
        }
        landed.insert(landed.end(), task.work.landed.begin(), task.work.landed.end());
    }
    // A merge that only moves the branch forward lands the base itself.
    std::erase_if(landed, [&](const CommitId& commit) {
        return repository.reaches(job.branch.base, commit) && repository.reaches(job.branch.tip, commit);
    });
    if (is_verified(job) && !job.repo.empty() && job.after.empty() && job.gate.declarations.empty()) {
        CHECK_MESSAGE(!git::file_at(mirror, job.branch.tip, "broken"), "invariant 9");
    }
    const bool is_gated = !config_.options_for(job).verify.value_or("").empty();
    for (CommitId commit = job.branch.tip; !repository.reaches(job.branch.base, commit);
         commit = git::first_parent(mirror, commit)) {
        // The job may have begun on the branch of an earlier one, which is no longer its base.
        if (landed.empty() && !job.after.empty()) {
            break;
        }
        REQUIRE_MESSAGE(std::erase(landed, commit) == 1, "invariant 4: a commit that no task landed");
        CHECK_MESSAGE((!is_gated || !git::file_at(mirror, commit, "bad")), "the gate let one by");
        CHECK_MESSAGE((!is_gated || passed_.contains(commit)), "a commit was never verified as it stands");
        CHECK_MESSAGE(!contains(repository.commit(commit).message, simulated_secret), "invariant 7");
        CHECK_FALSE(contains(git::file_at(mirror, commit, "shared").value_or(""), "<<<"));
    }
    CHECK_MESSAGE(landed.empty(), "invariant 4: landed work is not on the branch");
    // Work that a cancel kept from being pushed comes with the command that pushes it.
    if (!job.repo.empty() && !job.review.unchanged && job.why.command().empty()) {
        CHECK_MESSAGE(git::Repository(job.repo).branch(job.branch.name) == job.branch.tip,
                      "the server lacks the tip");
    }
}

void Invariants::check_the_end(std::size_t specs) {
    CHECK_MESSAGE(board_.open_jobs().empty(), "invariant 8\n", read_file(home_.board_page()).value());
    CHECK_MESSAGE(specs_taken() == specs, "invariant 5");
    CHECK(world_.sandboxes.empty());
    CHECK(fs::is_empty(home_.attempts()));
    for (const Job& job : board_.finished_jobs(-1)) {
        if (job.state == JobState::done) {
            check_branch(job);
        }
    }
    check_spend();
    check_secrecy();
}

} // namespace loops::simulation
