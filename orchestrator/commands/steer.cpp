#include "commands/steer.h"

#include "board/ledger.h"
#include "board/pruned.h"
#include "formats/names.h"
#include "policy/network.h"
#include "policy/role_choice.h"
#include "policy/steering.h"
#include "report/facts.h"
#include "report/pages.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::commands {
namespace {

Result<Reply> transact(Desk& desk, const std::function<void(Reply&)>& change) {
    return guarded([&] {
        Reply reply;
        desk.board().write([&] { change(reply); });
        desk.wake();
        return reply;
    });
}

void save_steered(Desk& desk, const policy::Steered& steered, const std::string& note, Reply& reply) {
    const auto save = [&](const auto& card) {
        desk.board().save(card, wall_time(), card.why.reason.empty() ? note : "");
        reply.changed.push_back({card.id, card.title, name_of(card.state)});
    };
    std::ranges::for_each(steered.tasks, save);
    if (steered.job) {
        save(*steered.job);
    }
}

using Decision = std::function<Result<policy::Steered>(const JobWork&, const CardId&, Reply&)>;

/// Reads, decides and saves in one transaction. A refusal takes back whatever `decide` wrote.
Result<Reply> steer(Desk& desk, std::string_view word, const std::string& note, const Decision& decide) {
    return transact(desk, [&](Reply& reply) {
        const CardId card = desk.find(word).value();
        save_steered(desk, decide(desk.work(card.job), card, reply).value(), note, reply);
    });
}

void add_comment(Desk& desk, const CardId& card, const std::string& text) {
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

/// The stopped cards of a job to which a host was refused that `rule` covers.
Strings cards_refused(Desk& desk, const JobWork& work, const std::string& rule) {
    Strings ids;
    const auto is_covered = [&](const Incident& incident) {
        // A subject with no port was refused on 80 or 443.
        return std::ranges::any_of(std::array<std::uint16_t, 2>{80, 443}, [&](std::uint16_t port) {
            const auto endpoint = policy::parse_endpoint(incident.subject, port);
            return endpoint && policy::allows_host({rule}, *endpoint);
        });
    };
    const auto consider = [&](const CardId& card) {
        if (std::ranges::any_of(report::refused_hosts(desk.board(), card.job, card.task), is_covered)) {
            ids.push_back(card.id());
        }
    };
    consider({work.job.id, ""});
    for (const Task& task : work.tasks) {
        if (needs_person(task)) {
            consider({task.job, task.id});
        }
    }
    return ids;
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

Result<Reply> comment(Desk& desk, std::string_view card, const std::string& text) {
    if (trim(text).empty()) {
        return bad_input("the comment is empty");
    }
    return steer(
        desk, card, "to be planned again", [&](const JobWork& work, const CardId& found, Reply& reply) {
            add_comment(desk, found, text);
            auto steered = policy::after_comment(work, found.id());
            reply.message = steered.job ? "Noted. The job will be planned again." : who_reads(work, found);
            return steered;
        });
}

Result<Reply> reopen(Desk& desk, std::string_view card, const std::string& text) {
    if (trim(text).empty()) {
        return bad_input("the comment is empty");
    }
    return steer(desk, card, "reopened by a person", [&](const JobWork& work, const CardId& found, Reply&) {
        add_comment(desk, found, text);
        return policy::sync(work, found.id(),
                            Task{.id = desk.board().new_id(), .body = std::string(trim(text))},
                            desk.config().value());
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
        board::Pruned(desk.board()).note_archived_by_person(found.job, wall_time());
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

Result<Reply> budget(Desk& desk, std::string_view card, const Cap& cap) {
    return steer(
        desk, card, "its budget was raised", [&](const JobWork& work, const CardId& found, Reply& reply) {
            const Spend spent = board::Ledger(desk.board()).settled({.job = found.job, .task = found.task});
            reply.message = fmt::format("{} has used {}.", found.id(), report::spend_text(spent, cap));
            return policy::set_cap(work, found.id(), cap, spent.usd, spent.usage.total());
        });
}

Result<Reply> allow(Desk& desk, std::string_view host, std::string_view card) {
    return transact(desk, [&](Reply& reply) {
        const std::string rule = formats::allow_pattern(host).value();
        const JobId scope = card.empty() ? "" : desk.find(card)->job;
        desk.board().allow_host(scope, rule);
        reply.message =
            fmt::format("{} is allowed for {}.", rule, scope.empty() ? "every job" : "job " + scope);
        for (const Job& job : desk.board().open_jobs()) {
            if (scope.empty() || job.id == scope) {
                const JobWork work = desk.work(job.id);
                save_steered(desk, policy::after_allow(work, cards_refused(desk, work, rule)),
                             rule + " was allowed", reply);
            }
        }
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

Result<Cap> parse_cap(std::string_view figure, bool in_tokens) {
    std::string text = lower(trim(figure));
    // In dollars a comma may be a decimal mark, so it is refused rather than guessed at.
    text = in_tokens ? replace_all(replace_all(text, ",", ""), "_", "")
                     : text.substr(text.starts_with('$') ? 1 : 0);
    double factor = 1;
    if (in_tokens && (text.ends_with('k') || text.ends_with('m'))) {
        factor = text.back() == 'k' ? 1e3 : 1e6;
        text.pop_back();
    }
    double number = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number, std::chars_format::fixed);
    const bool in_range = number > 0 && number * factor < 1e15;
    if (error != std::errc{} || end != last || !in_range) {
        return bad_input(
            fmt::format("\"{}\" is not a budget: give {}", one_line(figure, 40),
                        in_tokens ? "tokens, such as 500000 or 2m" : "dollars, such as 40 or 12.50"));
    }
    return in_tokens ? Cap{.tokens = static_cast<std::int64_t>(number * factor)} : Cap{.usd = number};
}

} // namespace loops::commands
