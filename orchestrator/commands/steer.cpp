#include "commands/steer.h"

#include "policy/role_choice.h"
#include "report/pages.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

constexpr Bytes max_comment_size = 256 * kib;

void add_comment(Desk& desk, const CardId& card, const std::string& text) {
    if (trim(text).empty()) {
        throw bad_input("the comment is empty");
    }
    if (text.size() > max_comment_size) {
        throw bad_input("the text is larger than the limit of " + size_text(max_comment_size));
    }
    desk.board().add(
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
    if (task != nullptr && one_of(task->state, TaskState::blocked, TaskState::gave_up)) {
        return fmt::format("Noted. {0} stays stopped until `loops unblock {0}`.", task->id);
    }
    return "Noted. A built-in agent reads it before its next turn, and any other at its next run.";
}

} // namespace

Result<Reply> retry(Desk& desk, std::string_view card, const std::string& answer) {
    return steer(desk, card, "resumed by a person", [&](const JobWork& work, const CardId& found, Reply&) {
        if (!trim(answer).empty()) {
            add_comment(desk, found, answer);
        }
        return policy::retry(work, found.id());
    });
}

Result<Reply> fix_verify(Desk& desk, std::string_view card, const std::string& guidance) {
    return steer(desk, card, "its goal is to make `verify` pass",
                 [&](const JobWork& work, const CardId& found, Reply&) {
                     if (!trim(guidance).empty()) {
                         add_comment(desk, found, guidance);
                     }
                     return policy::fix_verify(work, found.id(), desk.lenient_config());
                 });
}

Result<Reply> comment(Desk& desk, std::string_view card, const std::string& text) {
    return steer(
        desk, card, "to be planned again", [&](const JobWork& work, const CardId& found, Reply& reply) {
            add_comment(desk, found, text);
            auto steered = policy::after_comment(work, found.id());
            reply.message = steered.job ? "Noted. The job will be planned again." : who_reads(work, found);
            return steered;
        });
}

Result<Reply> reopen(Desk& desk, std::string_view card, const std::string& text) {
    return steer(desk, card, "reopened by a person", [&](const JobWork& work, const CardId& found, Reply&) {
        const Task feedback{.id = desk.board().new_id(), .body = std::string(trim(text))};
        // On the job it would guide later agents even after its task was cancelled.
        add_comment(desk, {found.job, feedback.id}, text);
        return policy::sync(work, found.id(), feedback, desk.config().value());
    });
}

Result<Reply> sync(Desk& desk, std::string_view card) {
    return steer(desk, card, "to be synced", [&](const JobWork& work, const CardId& found, Reply& reply) {
        reply.message = fmt::format("`loops wait {}` follows it.", found.job);
        return policy::sync(work, found.id(), std::nullopt, desk.lenient_config());
    });
}

Result<Reply> archive(Desk& desk, std::string_view card) {
    return steer(desk, card, "", [&](const JobWork& work, const CardId& found, Reply& reply) {
        reply.message = "Archived.";
        return policy::archive(work, found.id());
    });
}

Result<Reply> skip(Desk& desk, std::string_view card) {
    return steer(desk, card, "a task was skipped", [](const JobWork& work, const CardId& found, Reply&) {
        return policy::skip(work, found.id());
    });
}

Result<Reply> cancel(Desk& desk, std::string_view card) {
    auto reply =
        steer(desk, card, "a task was cancelled", [](const JobWork& work, const CardId& found, Reply&) {
            return policy::cancel(work, found.id());
        });
    // A summary from when it stopped would still ask for an answer. The cancel stands even if this fails.
    (void)guarded([&] {
        const Job job = desk.board().job(desk.find(card)->job).value();
        if (const fs::path page = desk.home().results(job.id) / "SUMMARY.md";
            is_finished(job.state) && fs::exists(page)) {
            write_file(page, report::job_summary(desk.board(), desk.home(), desk.lenient_config(), job));
        }
    });
    return reply;
}

Result<Reply> assign(Desk& desk, std::string_view card, std::string_view role) {
    return steer(desk, card, "a role was assigned",
                 [&](const JobWork& work, const CardId& found, Reply& reply) {
                     const std::string name = lower(trim(role));
                     policy::require_role(name, desk.config().value()).value();
                     auto steered = policy::assign(work, found.id(), name).value();
                     reply.message = fmt::format("Its role is now {}.", name);
                     if (needs_person(steered.tasks.at(0))) {
                         reply.message += fmt::format(" `loops retry {}` runs it.", found.task);
                     }
                     return steered;
                 });
}

Result<Reply> approve(Desk& desk, std::string_view card) {
    return steer(desk, card, "approved by a person", [](const JobWork& work, const CardId& found, Reply&) {
        return policy::approve(work, found.id());
    });
}

Result<Reply> set_paused(Desk& desk, bool paused) {
    return transact(desk, [&](Reply& reply) {
        desk.board().set_paused(paused);
        reply.message = paused
                            ? "Paused. Running attempts finish, and no new one starts until `loops resume`."
                            : "Resumed.";
    });
}

} // namespace loops::commands
