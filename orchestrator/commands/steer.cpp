#include "commands/steer.h"

#include "policy/schedule/role_choice.h"
#include "report/pages.h"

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
    if (task != nullptr && one_of(task->state, TaskState::blocked, TaskState::gave_up)) {
        return fmt::format("Noted. {0} stays stopped until `loops unblock {0}`.", task->id);
    }
    return "Noted. A built-in agent reads it before its next turn, and any other at its next run.";
}

} // namespace

Result<Reply> retry(Store& store, std::string_view card, const std::string& answer) {
    return steer(store, card, "resumed by a person", [&](const JobWork& work, const CardId& found, Reply&) {
        if (!trim(answer).empty()) {
            add_comment(store, found, answer);
        }
        return policy::retry(work, found.id());
    });
}

Result<Reply> fix_verify(Store& store, std::string_view card, const std::string& guidance) {
    return steer(store, card, "its goal is to make `verify` pass",
                 [&](const JobWork& work, const CardId& found, Reply&) {
                     if (!trim(guidance).empty()) {
                         add_comment(store, found, guidance);
                     }
                     return policy::fix_verify(work, found.id(), store.lenient_config());
                 });
}

Result<Reply> comment(Store& store, std::string_view card, const std::string& text) {
    return steer(
        store, card, "to be planned again", [&](const JobWork& work, const CardId& found, Reply& reply) {
            add_comment(store, found, text);
            auto steered = policy::after_comment(work, found.id());
            reply.message = steered.job ? "Noted. The job will be planned again." : who_reads(work, found);
            return steered;
        });
}

Result<Reply> reopen(Store& store, std::string_view card, const std::string& text) {
    return steer(store, card, "reopened by a person", [&](const JobWork& work, const CardId& found, Reply&) {
        const Task feedback{.id = store.board().new_id(), .body = std::string(trim(text))};
        // On the job it would guide later agents even after its task was cancelled.
        add_comment(store, {found.job, feedback.id}, text);
        return policy::sync(work, found.id(), feedback, store.config().value());
    });
}

Result<Reply> sync(Store& store, std::string_view card) {
    return steer(store, card, "to be synced", [&](const JobWork& work, const CardId& found, Reply& reply) {
        reply.message = fmt::format("`loops wait {}` follows it.", found.job);
        return policy::sync(work, found.id(), std::nullopt, store.lenient_config());
    });
}

Result<Reply> archive(Store& store, std::string_view card) {
    return steer(store, card, "", [&](const JobWork& work, const CardId& found, Reply& reply) {
        reply.message = "Archived.";
        return policy::archive(work, found.id());
    });
}

Result<Reply> skip(Store& store, std::string_view card) {
    return steer(store, card, "a task was skipped", [](const JobWork& work, const CardId& found, Reply&) {
        return policy::skip(work, found.id());
    });
}

Result<Reply> cancel(Store& store, std::string_view card) {
    auto reply =
        steer(store, card, "a task was cancelled", [](const JobWork& work, const CardId& found, Reply&) {
            return policy::cancel(work, found.id());
        });
    // A summary from when it stopped would still ask for an answer. The cancel stands even if this fails.
    (void)guarded([&] {
        const Job job = store.board().job(store.find(card)->job).value();
        if (const fs::path page = store.home().results(job.id) / "SUMMARY.md";
            is_finished(job.state) && fs::exists(page)) {
            write_file(page, report::job_summary(store.board(), store.home(), store.lenient_config(), job));
        }
    });
    return reply;
}

Result<Reply> assign(Store& store, std::string_view card, std::string_view role) {
    return steer(store, card, "a role was assigned",
                 [&](const JobWork& work, const CardId& found, Reply& reply) {
                     const std::string name = lower(trim(role));
                     policy::require_role(name, store.config().value()).value();
                     auto steered = policy::assign(work, found.id(), name).value();
                     reply.message = fmt::format("Its role is now {}.", name);
                     if (needs_person(steered.tasks.at(0))) {
                         reply.message += fmt::format(" `loops retry {}` runs it.", found.task);
                     }
                     return steered;
                 });
}

Result<Reply> approve(Store& store, std::string_view card) {
    return steer(store, card, "approved by a person", [](const JobWork& work, const CardId& found, Reply&) {
        return policy::approve(work, found.id());
    });
}

Result<Reply> set_paused(Store& store, bool paused) {
    return transact(store, [&](Reply& reply) {
        store.board().set_paused(paused);
        reply.message = paused
                            ? "Paused. Running attempts finish, and no new one starts until `loops resume`."
                            : "Resumed.";
    });
}

} // namespace loops::commands
