#include "policy/spend/budget.h"
#include "report/card_text.h"
#include "report/markdown.h"
#include "report/summary.h"
#include "report/time_spent.h"

#include <fmt/core.h>

namespace loops::report {
namespace {

constexpr std::size_t max_listed_files = 100;

std::string files_part(const SummaryInput& input) {
    if (!input.unreadable.empty()) {
        return "The changes could not be read: " + md_text(input.unreadable) + "\n\n";
    }
    const std::vector<git::Change>& changes = input.changes;
    Strings items;
    for (const git::Change& change : changes) {
        items.push_back(
            fmt::format("{} {}{}, +{} -{}", md_code(change.path), name_of(change.kind),
                        change.kind == git::ChangeKind::renamed ? " from " + md_code(change.old_path) : "",
                        change.added, change.removed));
    }
    return changes.empty() ? "" : git::size_of(changes).text() + ".\n\n" + md_list(items, max_listed_files);
}

std::string cost_part(const SummaryInput& input, const Config& config) {
    if (input.spend.calls == 0) {
        return "$0.00: no model was called.\n\n";
    }
    std::vector<Strings> rows{{"Model", "Calls", "Tokens", "Cost"}};
    for (const auto& [model, spend] : input.spend_by_model) {
        rows.push_back({md_text(model), std::to_string(spend.calls), std::to_string(spend.usage.total()),
                        spend_text(spend)});
    }
    return fmt::format("{}{} in all.\n\n", md_table(rows),
                       spend_text(input.spend, policy::job_cap(input.work.job, config)));
}

std::string time_part(const SummaryInput& input) {
    const auto last = std::ranges::max_element(input.attempts, {}, &Attempt::finished_at);
    return last == input.attempts.end()
               ? ""
               : time_spent(input.work.job.created_at, last->finished_at, input.attempts).text() + ".\n";
}

} // namespace

std::string figures_of(const SummaryInput& input, const Config& config) {
    return md_section("Files", files_part(input)) + md_section("Cost", cost_part(input, config)) +
           md_section("Time", time_part(input));
}

} // namespace loops::report
