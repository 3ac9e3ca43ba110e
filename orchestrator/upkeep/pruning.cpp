#include "upkeep/pruning.h"

#include "landing/job_mirror.h"
#include "upstream/upstream.h"

#include <fmt/core.h>

namespace loops::upkeep {
namespace {

/// Whether an attempt left work that never landed.
bool left_work(const Attempt& attempt, const JobWork& work) {
    const Task* task = work.task(attempt.task);
    return task != nullptr && task->state() != TaskState::done && (attempt.unstored || attempt.changed);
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
    return (job.branch.tip != job.branch.base && job.branch.tip != job.branch.pushed &&
            !job.review.unchanged) ||
           std::ranges::any_of(work.tasks, [](const Task& task) { return !task.work.head.empty(); }) ||
           std::ranges::any_of(attempts, [&](const Attempt& attempt) { return left_work(attempt, work); });
}

} // namespace

std::map<JobId, std::string> doubts_about_server_copies(const Home& home, const Config& config,
                                                        const std::vector<Job>& jobs,
                                                        const std::stop_token& stop) {
    std::map<fs::path, std::vector<Job>> by_mirror;
    for (const Job& job : jobs) {
        if (!job.branch.pushed.empty() && !job.review.merged) {
            by_mirror[home.mirror(job)].push_back(job);
        }
    }
    // A server that hangs must not hold up all else that is to be removed.
    Config impatient = config;
    impatient.settings.git_timeout = std::min<Duration>(config.settings.git_timeout, 30s);
    std::map<JobId, std::string> doubts;
    for (const auto& entry : by_mirror) {
        const std::vector<Job>& pushed = entry.second;
        const landing::JobMirror mirror{entry.first, impatient, pushed.front(), wall_time()};
        const auto kept = guarded([&] { return upstream::jobs_on_server(mirror, pushed, stop); });
        for (const Job& job : pushed) {
            if (!kept) {
                doubts[job.id] = "its server could not be asked whether it still has the work: " +
                                 one_line(kept.error().message());
            } else if (!kept->contains(job.id)) {
                doubts[job.id] =
                    "its branch was deleted or rewritten without a merge, so its work exists nowhere else";
            }
        }
    }
    return doubts;
}

std::optional<Explanation> reason_to_spare(const JobWork& work, const std::vector<Attempt>& attempts,
                                           const std::vector<Job>& open_jobs, const std::string& doubt) {
    const Job& job = work.job;
    if (auto needed = reason_it_is_needed(job, attempts, open_jobs)) {
        return needed;
    }
    if (is_ready_for_review(job)) {
        return Explanation{"it has not been reviewed", "loops archive " + job.id};
    }
    if (has_unpushed_work(work, attempts) || !doubt.empty()) {
        return Explanation{doubt.empty() ? "it has work that exists nowhere else" : doubt,
                           fmt::format("loops remove {} --force", job.id)};
    }
    return std::nullopt;
}

Strings leftovers_of(const Home& home, const JobWork& work, const std::vector<Attempt>& attempts) {
    Strings leftovers;
    const auto add = [&](const fs::path& path) { leftovers.push_back(path.lexically_relative(home.root)); };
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
    return leftovers;
}

void remove_leftover(const Home& home, board::Pruned& pruned, const std::string& path) {
    remove_tree(home.root / path);
    pruned.forget_leftover(path);
}

std::optional<Reply> remove_job(Store& store, const CardId& card, Unpushed unpushed) {
    board::Pruned pruned(store.board());
    Strings leftovers;
    // The server is asked before the transaction, which must not wait for it.
    const Job job = store.work(card.job).job;
    const bool is_in_doubt =
        unpushed == Unpushed::keep && is_finished(job.state) &&
        !doubts_about_server_copies(store.home(), store.lenient_config(), {job}, {}).empty();
    const Reply removed = transact(store, [&](Reply& reply) {
        const JobWork work = store.work(card.job);
        if (!card.task.empty()) {
            throw bad_input(fmt::format("{} is a task: this takes its job, {}", card.task, card.job));
        }
        if (!is_finished(work.job.state)) {
            throw bad_input(fmt::format("{0} is not a finished job; `loops cancel {0}` ends one", card.job));
        }
        const auto attempts = store.attempts(card);
        if (const auto why = reason_it_is_needed(work.job, attempts, store.board().open_jobs())) {
            throw bad_input(fmt::format("{} stays, because {}", card.job, why->reason));
        }
        if (unpushed == Unpushed::destroy || !(has_unpushed_work(work, attempts) || is_in_doubt)) {
            leftovers = leftovers_of(store.home(), work, attempts);
            pruned.prune(work, leftovers, wall_time());
            reply.message = fmt::format("Job {} is removed.", card.job);
        }
    });

    for (const std::string& path : leftovers) {
        remove_leftover(store.home(), pruned, path);
    }
    return leftovers.empty() ? std::nullopt : std::optional(removed);
}

} // namespace loops::upkeep
