// The operations that answer, free and end cards. policy/steering/ has the rules.

#include "base/json.h"
#include "commands/operation_parts.h"
#include "report/pages.h"
#include "upkeep/pruning.h"
#include "views/documents.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

constexpr Bytes max_comment_size = 256 * kib;

void add_comment(Store& store, const CardId& card, const std::string& text) {
    if (trim(text).empty()) {
        throw bad_input("the comment is empty");
    }
    if (text.size() > max_comment_size) {
        throw bad_input("the text is larger than the limit of " + size_text(max_comment_size));
    }
    store.board().add(
        Comment{.job = card.job, .task = card.task, .body = std::string(trim(text)), .at = wall_time()});
}

std::string who_reads(const JobWork& work, const CardId& card) {
    const Task* task = work.task(card.task);
    if (work.job.state == JobState::done && task == nullptr) {
        return fmt::format(
            "Noted, but {} has finished, so no agent will read it. --reopen makes it more work.", card.id());
    }
    if (is_finished(work.job.state) || (task != nullptr && is_finished(*task))) {
        return fmt::format("Noted, but {} has finished, so no agent will read it.", card.id());
    }
    if (task != nullptr && one_of(task->state(), TaskState::blocked, TaskState::gave_up)) {
        return fmt::format("Noted. {0} stays stopped until `loops unblock {0}`.", task->id);
    }
    return "Noted. A built-in agent reads it before its next turn, and any other at its next run.";
}

Json unblock_operation(Store& store, const Json& given) {
    const bool fixes_verify = given.value("fix_verify", false);
    const char* note = fixes_verify ? "its goal is to make `verify` pass" : "resumed by a person";
    return steer(store, given, note, [&](const JobWork& work, const CardId& card, Reply&) {
        if (const std::string answer = text_member(given, "message"); !trim(answer).empty()) {
            add_comment(store, card, answer);
        }
        return fixes_verify ? policy::fix_verify(work, card.id(), store.lenient_config())
                            : policy::retry(work, card.id());
    });
}

Json comment_operation(Store& store, const Json& given) {
    const std::string text = text_member(given, "text");
    if (given.value("reopen", false)) {
        return steer(
            store, given, "reopened by a person", [&](const JobWork& work, const CardId& card, Reply&) {
                const Task feedback{.id = TaskId(store.board().new_id()), .body = std::string(trim(text))};
                // A comment on the job would guide later agents even after this task was cancelled.
                add_comment(store, {card.job, feedback.id}, text);
                return policy::sync(work, card.id(), feedback, store.config().value());
            });
    }
    return steer(
        store, given, "to be planned again", [&](const JobWork& work, const CardId& card, Reply& reply) {
            add_comment(store, card, text);
            auto steered = policy::after_comment(work, card.id());
            reply.message = steered.job ? "Noted. The job will be planned again." : who_reads(work, card);
            return steered;
        });
}

Json skip_operation(Store& store, const Json& given) {
    return steer(store, given, "a task was skipped", [](const JobWork& work, const CardId& card, Reply&) {
        return policy::skip(work, card.id());
    });
}

/// The summary of a job that stays stopped would still ask for an answer. The command stands even if this
/// fails.
void refresh_summary(Store& store, const Json& given) {
    (void)guarded([&] {
        const Job job = store.board().job(given_card(store, given).job).value();
        if (const fs::path page = store.home().results(job.id) / "SUMMARY.md";
            (is_finished(job.state) || job.state == JobState::blocked) && fs::exists(page)) {
            write_file(page, report::job_summary(store.board(), store.home(), store.lenient_config(), job));
        }
    });
}

Json cancel_operation(Store& store, const Json& given) {
    Json reply =
        steer(store, given, "a task was cancelled", [](const JobWork& work, const CardId& card, Reply&) {
            return policy::cancel(work, card.id());
        });
    refresh_summary(store, given);
    return reply;
}

Json approve_operation(Store& store, const Json& given) {
    Json reply = steer(
        store, given, "approved by a person", [&](const JobWork& work, const CardId& card, Reply& answer) {
            if (!work.job.branch.tip.starts_with(text_member(given, "tip"))) {
                throw Error("the job's branch has moved since that commit; read its diff again",
                            ErrorKind::stale);
            }
            auto steered = policy::approve(work, card.id());
            if (const Job& job = steered.job.value(); job.state == JobState::blocked) {
                answer.message =
                    "The changed checks are approved. The job is still blocked: " + job.why.reason;
            } else if (job.gate.awaits_approval()) {
                answer.message = "Its changed checks need an approval of their own, once it has stopped.";
            }
            return steered;
        });
    refresh_summary(store, given);
    return reply;
}

Json sync_operation(Store& store, const Json& given) {
    return steer(store, given, "to be synced", [&](const JobWork& work, const CardId& card, Reply& reply) {
        reply.message = fmt::format("`loops wait {}` follows it.", card.job);
        return policy::sync(work, card.id(), std::nullopt, store.lenient_config());
    });
}

Json archive_operation(Store& store, const Json& given) {
    return steer(store, given, "", [](const JobWork& work, const CardId& card, Reply& reply) {
        reply.message = "Archived.";
        return policy::archive(work, card.id());
    });
}

Json unarchive_operation(Store& store, const Json& given) {
    return steer(store, given, "", [](const JobWork& work, const CardId& card, Reply& reply) {
        reply.message = "It is back in the inbox.";
        return policy::unarchive(work, card.id());
    });
}

Json remove_operation(Store& store, const Json& given) {
    const CardId card = given_card(store, given);
    const auto reply = upkeep::remove_job(
        store, card, given.value("force", false) ? upkeep::Unpushed::destroy : upkeep::Unpushed::keep);
    if (!reply) {
        throw bad_input(fmt::format(
            "{0} has work that exists nowhere else: `loops remove {0} --force` destroys it", card.id()));
    }
    return views::document(*reply);
}

} // namespace

std::vector<Operation> steering_operations() {
    using enum Impact;
    const Input card = card_input();
    const Input job = job_input();
    const Input fix_verify{"fix_verify", "For a job whose verify fails on its base: make passing it the goal",
                           InputType::flag};
    const Input reopen{"reopen", "Sync a finished job, and make the text more work on its branch",
                       InputType::flag};
    const Input force{"force", "Even if it has work that exists nowhere else", InputType::flag};
    return {
        operation("unblock", "Answer a stopped card, and resume it", changes,
                  {card, {"message", "An answer, or guidance"}, fix_verify}, unblock_operation),
        operation("comment", "Leave guidance; on a job, for all of its tasks", changes,
                  {card, needed({"text", "The guidance"}), reopen}, comment_operation),
        operation("skip", "Drop a task, and let what depends on it go ahead", destroys, {task_input()},
                  skip_operation),
        operation("cancel", "Cancel a job, or a task and what depends on it", destroys, {card},
                  cancel_operation),
        operation("approve", "Approve a job's plan, its change to protected paths, or its changed checks",
                  destroys, {job, {"tip", "Refuse if the job's branch is no longer at this commit"}},
                  approve_operation),
        operation("sync", "Merge a job's moved base and remote branch into it, verify and push", changes,
                  {job}, sync_operation),
        operation("archive", "Take a finished job out of the inbox", changes, {job}, archive_operation),
        operation("unarchive", "Put an archived job back in the inbox", changes, {job}, unarchive_operation),
        operation("remove", "Remove a finished job, with its logs and results", destroys, {job, force},
                  remove_operation),
    };
}

} // namespace loops::commands
