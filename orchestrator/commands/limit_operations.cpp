// The operations that set or lift a limit, and resume what waited for it.

#include "base/json.h"
#include "board/ledger.h"
#include "commands/operation_parts.h"
#include "formats/names.h"
#include "policy/access/network.h"
#include "report/card_text.h"
#include "views/documents.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

Cap given_cap(const Json& given) {
    const bool in_tokens = given.contains("tokens");
    if (in_tokens == given.contains("usd")) {
        throw bad_input("give either usd or tokens");
    }
    const Json& figure = given.at(in_tokens ? "tokens" : "usd");
    if (figure.get<double>() <= 0 || figure.get<double>() >= 1e15) {
        throw bad_input(fmt::format("\"{}\" is not a budget: give a figure above 0", json_text(figure)));
    }
    return in_tokens ? Cap{.tokens = figure.get<std::int64_t>()} : Cap{.usd = figure.get<Usd>()};
}

Json budget_operation(Store& store, const Json& given) {
    const Cap cap = given_cap(given);
    return steer(
        store, given, "its budget was raised", [&](const JobWork& work, const CardId& card, Reply& reply) {
            const Spend spent = board::Ledger(store.board()).settled({.job = card.job, .task = card.task});
            reply.message = fmt::format("{} has used {}.", card.id(), report::spend_text(spent, cap));
            return policy::set_cap(work, card.id(), cap, spent.usd, spent.usage.total());
        });
}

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

Json allow_operation(Store& store, const Json& given) {
    return views::document(transact(store, [&](Reply& reply) {
        const JobId scope = given.contains("job") ? given_card(store, given, "job").job : "";
        const std::string rule = formats::allow_pattern(text_member(given, "host")).value();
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
    }));
}

template <bool paused> Json pause_operation(Store& store, const Json& /*given*/) {
    return views::document(transact(store, [&](Reply& reply) {
        store.board().set_paused(paused);
        reply.message = paused
                            ? "Paused. Running attempts finish, and no new one starts until `loops resume`."
                            : "Resumed.";
    }));
}

} // namespace

std::vector<Operation> limit_operations() {
    using enum Impact;
    const Input usd{"usd", "The new total in dollars", InputType::number};
    const Input tokens{"tokens", "Or in tokens", InputType::whole};
    const Input host = needed({"host", "HOST, *.DOMAIN, HOST:PORT, or * for any public host"});
    return {
        operation("budget", "Set a card's cap, and resume what waited for it", destroys,
                  {card_input(), usd, tokens}, budget_operation),
        operation("allow", "Let sandboxes reach a host, and resume what waited for it", destroys,
                  {host, {"job", "For this job alone"}}, allow_operation),
        operation("pause", "Start no new attempts", changes, {}, pause_operation<true>),
        operation("resume", "Start attempts again", changes, {}, pause_operation<false>),
    };
}

} // namespace loops::commands
