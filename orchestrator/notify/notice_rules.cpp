#include "notify/notice_rules.h"

#include "base/ids.h"
#include "policy/spend/cooldown.h"
#include "report/card_text.h"
#include "report/evidence.h"

#include <fmt/core.h>

namespace loops::notify {
namespace {

constexpr int polls_before_held = 10;

Notice card_notice(NoticeKind kind, const Job& job, const Task* task, std::string_view predicate,
                   Explanation why, Time at) {
    const TaskId task_id = task != nullptr ? task->id : "";
    const std::string id = card_id(job.id, task_id);
    if (why.command.empty()) {
        why.command = "loops show " + id;
    }
    const std::string title = fmt::format("{} {} {}: {}", task != nullptr ? "Task" : "Job", id, predicate,
                                          one_line(task != nullptr ? task->title : job.title, 120));
    return {kind, job.id, task_id, title, std::move(why), at};
}

std::optional<Notice> task_notice(const HistoryEntry& move, const Job& job, const Task& task) {
    const auto state = enum_named<TaskState>(move.to);
    const bool stands = state == task.state();
    const auto told = [&](NoticeKind kind, std::string_view predicate) {
        return card_notice(kind, job, &task, predicate, stands ? task.why : Explanation{move.reason},
                           move.at);
    };
    if (state == TaskState::blocked) {
        return stands && task.why.kind == HoldKind::budget
                   ? told(NoticeKind::cap_reached, "has reached a cap")
                   : told(NoticeKind::blocked, "is blocked");
    }
    if (state == TaskState::triage && stands) {
        return told(NoticeKind::blocked, "has no role");
    }
    if (state == TaskState::gave_up && task.parent.empty()) {
        return told(NoticeKind::gave_up, "gave up");
    }
    return std::nullopt;
}

Explanation ending_of(const Job& job, const Config& config) {
    const std::string left_out = job.review.left_out.empty() ? "" : report::left_out_text(job) + ". ";
    if (job.review.unchanged) {
        return {std::string(trim("It changed nothing. " + left_out + job.why.reason))};
    }
    if (job.state == JobState::done && !job.why.reason.empty()) {
        return job.why; // The job was reopened, and the new work was cancelled.
    }
    return {fmt::format("{} {} is ready for review. {}{}",
                        report::headline(job, config.options_for(job)).sentence(), job.branch.name, left_out,
                        job.review.pull_request_url),
            (job.gate.awaits_approval() ? "loops show " : "loops diff ") + job.id};
}

std::optional<Notice> job_notice(const HistoryEntry& move, const Job& job, const Config& config) {
    const auto state = enum_named<JobState>(move.to);
    if (state == JobState::done) {
        return card_notice(NoticeKind::done, job, nullptr, "is done", ending_of(job, config), move.at);
    }
    if (state == JobState::cancelled) {
        return card_notice(NoticeKind::cancelled, job, nullptr, "was cancelled", {move.reason}, move.at);
    }
    if (state != JobState::blocked || !needs_person(job) || job.changed_at != move.at) {
        return std::nullopt;
    }
    return job.why.kind == HoldKind::budget
               ? card_notice(NoticeKind::cap_reached, job, nullptr, "has reached a cap", job.why, move.at)
               : card_notice(NoticeKind::blocked, job, nullptr, "is blocked", job.why, move.at);
}

void add_problem(Problems& problems, const std::string& subject, const Notice& notice) {
    problems.try_emplace(fmt::format("{} {}", name_of(notice.kind), stable_hash(subject)), notice);
}

void add_pause(Problems& problems, const Pause& pause, Time now) {
    const Explanation why{pause.reason, "loops status"};
    if (pause.cause == PauseCause::day_budget) {
        add_problem(problems, iso_time(pause.until),
                    {NoticeKind::cap_reached, "", "", "The day's cap is reached", why, now});
        return;
    }
    // A provider in trouble moves between the passing causes, so they share a key and are told only once.
    const bool ailing = policy::is_passing(pause.cause);
    add_problem(problems, fmt::format("{} {}", pause.subject, ailing ? "" : name_of(pause.cause)),
                {NoticeKind::provider_paused, "", "", one_line(pause.subject) + " is paused", why, now});
}

void add_card(Problems& problems, const Job& job, const Task* task, const Settings& settings, Time now) {
    const Hold& why = task != nullptr ? task->why : job.why;
    if (task != nullptr ? needs_person(*task) : needs_person(job)) {
        const Time since = task != nullptr ? task->changed_at : job.changed_at;
        if (now - since >= settings.blocked_reminder) {
            const Notice notice = card_notice(NoticeKind::reminder, job, task, "still needs you", why, now);
            const std::string id = card_id(notice.job, notice.task);
            add_problem(problems, fmt::format("{} {}", id, since.time_since_epoch().count()), notice);
        }
    } else if (why.is_fault && job.state != JobState::blocked) {
        add_problem(problems, why.reason, {NoticeKind::held, "", "", "Work cannot go on", why, now});
    }
}

/// How long a problem is remembered once it is out of sight. A restart or new settings end every pause
/// and hold for a while, whether or not the cause is gone.
Duration memory_of(const Standing& standing) {
    if (one_of(standing.kind, NoticeKind::reminder, NoticeKind::broken_edit, NoticeKind::rejected,
               NoticeKind::passed_over)) {
        return 0s;
    }
    return standing.told ? Duration(1h) : Duration(1min);
}

} // namespace

std::optional<Notice> notice_of(const HistoryEntry& move, const Job& job, const std::optional<Task>& task,
                                const Config& config) {
    return task ? task_notice(move, job, *task) : job_notice(move, job, config);
}

Problems problems_of(const OpenWork& work, const Settings& settings, const FileProblems& files, Time now) {
    Problems problems;
    for (const Notice& notice : files.unused) {
        add_problem(problems, notice.why.reason + iso_time(notice.at), notice);
    }
    if (const std::string& broken_edit = files.broken_edit; !broken_edit.empty()) {
        const char* title = "An edit is broken, so the last good settings stay in force";
        add_problem(problems, broken_edit,
                    {NoticeKind::broken_edit, "", "", title, {broken_edit, "loops doctor"}, now});
    }
    for (const Pause& pause : work.pauses) {
        add_pause(problems, pause, now);
    }
    for (const auto& [serial, open] : work.jobs) {
        const Job& job = open.job;
        add_card(problems, job, nullptr, settings, now);
        for (const Task& task : open.tasks) {
            if (!is_finished(task)) {
                add_card(problems, job, &task, settings, now);
            }
        }
    }
    return problems;
}

DueNotices due_notices(const std::vector<Standing>& known, const Problems& seen, const Settings& settings,
                       Time now) {
    std::map<std::string, Standing> standings;
    for (const auto& [key, notice] : seen) {
        standings[key] = {key, notice.kind, notice.why, now};
    }
    for (const Standing& standing : known) {
        standings[standing.key] = standing;
    }
    DueNotices due;
    for (auto& [key, standing] : standings) {
        if (const auto present = seen.find(key); present != seen.end()) {
            standing.gone_at = {};
            const bool is_due = standing.kind != NoticeKind::held ||
                                now - standing.since >= polls_before_held * settings.poll_interval;
            if (is_due && !std::exchange(standing.told, true)) {
                due.notices.push_back(present->second);
            }
        } else if (standing.gone_at == Time{}) {
            standing.gone_at = now;
        }
        if (standing.gone_at == Time{} || now - standing.gone_at < memory_of(standing)) {
            due.standings.push_back(standing);
        }
    }
    return due;
}

} // namespace loops::notify
