#include "policy/steering/actions.h"

#include "policy/steering/parts.h"
#include "policy/steering/steering.h"

namespace loops::policy {
namespace {

/// The card's remedy, and then each kind that fits and that the remedy does not already cover.
std::vector<Action> listed_actions(const auto& card,
                                   std::initializer_list<std::pair<ActionKind, bool>> kinds) {
    std::vector<Action> actions;
    if (needs_person(card) && card.why.remedy.kind != ActionKind::none) {
        actions.push_back(card.why.remedy);
    }
    for (const auto& [kind, fits] : kinds) {
        if (fits && (actions.empty() || actions.front().kind != kind || actions.front().card != card.id)) {
            actions.push_back({kind, card.id});
        }
    }
    return actions;
}

} // namespace

bool may_approve_checks(const Job& job) {
    return may_accept_tip(job) || (job.gate.awaits_approval() && !awaits_approval(job) &&
                                   one_of(job.state, JobState::done, JobState::blocked));
}

std::vector<Action> actions_of(const JobWork& work, const Config& config) {
    using enum ActionKind;
    const Job& job = work.job;
    const bool is_open = !is_finished(job.state);
    return listed_actions(job, {{retry, needs_person(job) && !awaits_approval(job)},
                                {approve, may_approve_checks(job)},
                                {fix_verify, may_fix_verify(job, config)},
                                {comment, is_open},
                                {reopen, may_sync(job)},
                                {archive, job.state == JobState::done && !job.review.archived},
                                {unarchive, job.state == JobState::done && job.review.archived},
                                {sync, may_sync(job) && !job.repo.empty()},
                                {add_task, bool(require_room_for_task(work, config.settings))},
                                {budget, is_open},
                                {cancel, is_open},
                                {remove, !is_open}});
}

std::vector<Action> actions_of(const Task& task, bool has_started, const std::vector<Action>& job_actions,
                               const Config& config) {
    using enum ActionKind;
    const TaskState state = task.state();
    const bool is_open = !is_finished(task);
    const bool is_idle = is_open && state != TaskState::running;
    // A child that waits for its siblings has no copy, because a copy has no siblings.
    const bool has_copy = task.origin != Origin::merge && config.role(task.role) != nullptr &&
                          (task.parent.empty() || task.depends_on.empty() || has_started);
    const bool may_end = is_open && task.step() != Step::advancing;
    const bool may_retry = state == TaskState::crashed || (needs_person(task) && state != TaskState::triage);
    return listed_actions(task, {{run_next, one_of(state, TaskState::ready, TaskState::crashed)},
                                 {retry, may_retry},
                                 {comment, is_open},
                                 {edit, is_idle && !has_started},
                                 {assign, is_idle},
                                 {duplicate, offers(job_actions, add_task) && has_copy},
                                 {budget, is_open},
                                 {skip, may_end},
                                 {cancel, may_end}});
}

} // namespace loops::policy
