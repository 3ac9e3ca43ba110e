#include "commands/limits.h"

#include "board/ledger.h"
#include "formats/names.h"
#include "policy/access/network.h"
#include "report/card_text.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::commands {
namespace {

/// The stopped cards of a job to which a host was refused that `rule` covers.
Strings cards_refused(Store& store, const JobWork& work, const std::string& rule) {
    Strings ids;
    const auto is_covered = [&](const Incident& incident) {
        // A subject with no port was refused on 80 or 443.
        return std::ranges::any_of(std::array<std::uint16_t, 2>{80, 443}, [&](std::uint16_t port) {
            const auto endpoint = policy::parse_endpoint(incident.subject, port);
            return endpoint && policy::allows_host({rule}, *endpoint);
        });
    };
    const auto consider = [&](const CardId& card) {
        if (std::ranges::any_of(report::refused_hosts(store.board(), card.job, card.task), is_covered)) {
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

Result<Reply> budget(Store& store, std::string_view card, const Cap& cap) {
    return steer(
        store, card, "its budget was raised", [&](const JobWork& work, const CardId& found, Reply& reply) {
            const Spend spent = board::Ledger(store.board()).settled({.job = found.job, .task = found.task});
            reply.message = fmt::format("{} has used {}.", found.id(), report::spend_text(spent, cap));
            return policy::set_cap(work, found.id(), cap, spent.usd, spent.usage.total());
        });
}

Result<Reply> allow(Store& store, std::string_view host, std::string_view card) {
    return transact(store, [&](Reply& reply) {
        const std::string rule = formats::allow_pattern(host).value();
        const JobId scope = card.empty() ? "" : store.find(card)->job;
        store.board().allow_host(scope, rule);
        reply.message =
            fmt::format("{} is allowed for {}.", rule, scope.empty() ? "every job" : "job " + scope);
        for (const Job& job : store.board().open_jobs()) {
            if (scope.empty() || job.id == scope) {
                const JobWork work = store.work(job.id);
                save_steered(store, policy::after_allow(work, cards_refused(store, work, rule)),
                             rule + " was allowed", reply);
            }
        }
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
