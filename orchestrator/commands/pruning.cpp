#include "commands/pruning.h"

#include "landing/branches.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

/// Whether an attempt left work that never landed.
bool left_work(const Attempt& attempt, const JobWork& work) {
    const Task* task = work.task(attempt.task);
    return task != nullptr && task->state != TaskState::done && (attempt.unstored || attempt.changed);
}

std::optional<Explanation> reason_it_is_needed(const Job& job, const std::vector<Attempt>& attempts,
                                               const std::vector<Job>& open_jobs) {
    if (std::ranges::any_of(attempts, [](const Attempt& one) { return one.state != AttemptState::closed; })) {
        return Explanation{"one of its sandboxes is still there"};
    }
    for (const Job& open : open_jobs) {
        if (has(open.after, job.id)) {
            return Explanation{fmt::format("job {} comes after it", open.id)};
        }
    }
    return std::nullopt;
}

bool has_unpushed_work(const JobWork& work, const std::vector<Attempt>& attempts) {
    const Job& job = work.job;
    return (job.tip != job.base && job.tip != job.pushed) ||
           std::ranges::any_of(work.tasks, [](const Task& task) { return !task.work.empty(); }) ||
           std::ranges::any_of(attempts, [&](const Attempt& attempt) { return left_work(attempt, work); });
}

} // namespace

std::optional<Explanation> reason_to_spare(const JobWork& work, const std::vector<Attempt>& attempts,
                                           const std::vector<Job>& open_jobs, bool archived_by_person) {
    const Job& job = work.job;
    const std::string archive = "loops archive " + job.id;
    if (auto needed = reason_it_is_needed(job, attempts, open_jobs)) {
        return needed;
    }
    if (job.state == JobState::done && !job.archived) {
        return Explanation{"it has not been reviewed", archive};
    }
    if (has_unpushed_work(work, attempts) && !archived_by_person) {
        return Explanation{"it has work that exists nowhere else", archive};
    }
    return std::nullopt;
}

Strings litter_of(const Home& home, const JobWork& work, const std::vector<Attempt>& attempts) {
    Strings litter;
    const auto add = [&](const fs::path& path) { litter.push_back(path.lexically_relative(home.root)); };
    add(home.results(work.job.id));
    // A mirror's own branches are never packed, so each is one file.
    const fs::path branches = home.mirror(work.job) / "refs/heads";
    add(branches / landing::mirror_branch(work.job));
    for (const Task& task : work.tasks) {
        add(branches / task.branch());
    }
    for (const Attempt& attempt : attempts) {
        if (attempt.unstored) {
            add(home.unstored() / attempt.id);
        }
    }
    return litter;
}

void sweep_litter(const Home& home, board::Pruned& pruned, const std::string& path) {
    remove_tree(home.root / path);
    pruned.forget_litter(path);
}

Result<std::optional<Reply>> remove_job(Desk& desk, std::string_view card, Unpushed unpushed) {
    board::Pruned pruned(desk.board());
    Strings litter;
    const auto removed = transact(desk, [&](Reply& reply) {
        const CardId found = desk.find(card).value();
        const JobWork work = desk.work(found.job);
        if (!found.task.empty()) {
            throw bad_input(fmt::format("{} is a task: this takes its job, {}", found.task, found.job));
        }
        if (!is_finished(work.job.state)) {
            throw bad_input(fmt::format("{0} is not a finished job; `loops cancel {0}` ends one", found.job));
        }
        const auto attempts = desk.attempts(found);
        if (const auto why = reason_it_is_needed(work.job, attempts, desk.board().open_jobs())) {
            throw bad_input(fmt::format("{} stays, because {}", found.job, why->reason));
        }
        if (unpushed == Unpushed::destroy || !has_unpushed_work(work, attempts)) {
            litter = litter_of(desk.home(), work, attempts);
            pruned.prune(work, litter, wall_time());
            reply.message = fmt::format("Job {} is removed.", found.job);
        }
    });
    return guarded([&] {
        const Reply& reply = removed.value();
        for (const std::string& path : litter) {
            sweep_litter(desk.home(), pruned, path);
        }
        return litter.empty() ? std::nullopt : std::optional(reply);
    });
}

} // namespace loops::commands
