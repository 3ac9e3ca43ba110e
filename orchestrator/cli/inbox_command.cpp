#include "cli/inputs.h"
#include "cli/interrupt.h"
#include "cli/screens.h"
#include "formats/names.h"
#include "views/inbox_documents.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

void print_inbox(const std::vector<views::InboxItem>& items) {
    for (const views::InboxItem& item : items) {
        print_heading(item.card.id(), name_of(item.kind), item.title);
        print_why(item.why, 2);
    }
    if (items.empty()) {
        out().say("Nothing needs you, and nothing waits for review.");
    }
}

void print_group(const together::Group& group) {
    out().say(group.base.empty()
                  ? group.repo
                  : fmt::format("{}, on {} at {}", group.repo, group.base_branch, group.base.substr(0, 10)),
              Tone::strong);
    out().indented(group.failure, 2, Tone::bad);
    const auto job_of = [&](const JobId& id) -> const Job& {
        return *std::ranges::find(group.jobs, id, &Job::id);
    };
    std::vector<Line> green;
    for (const JobId& id : group.order.green) {
        const Job& job = job_of(id);
        green.push_back(
            {{fmt::format("{}.", green.size() + 1), Tone::good},
             {id},
             {job.branch.name},
             {one_line(job.title, 60)},
             {job.gate.awaits_approval() ? "its changed checks need your approval" : "", Tone::uneasy}});
    }
    print_table(group.has_checks ? "These merge green, in this order"
                                 : "These merge without a conflict, but have no check",
                green);
    for (const auto& [id, with, tried] : group.order.left) {
        const std::string others = with.empty() ? group.base_branch : join(with, " + ");
        out().line();
        out().say(
            fmt::format("{} ({}) {} {}", id, one_line(job_of(id).title, 60),
                        tried.clash == together::Clash::conflict ? "conflicts with" : "fails together with",
                        others),
            Tone::bad);
        print_why(
            {tried.detail, "loops sync " + id + (with.empty() ? "" : "   # once the others are merged")}, 2);
    }
    if (!group.base_failure.empty()) {
        out().say("\nThe base fails by itself: " + group.base_failure, Tone::uneasy);
    }
    out().line();
}

Exit inbox_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    if (!arguments.has("--together")) {
        if (arguments.has("--repo")) {
            throw bad_input("--repo goes with --together");
        }
        const auto items = views::inbox(store, views::status(store, false));
        arguments.has("--json") ? out().json(views::document(items)) : print_inbox(items);
        return Exit::success;
    }
    const std::stop_source stop;
    const std::jthread watcher = watch_for_interrupt(stop);
    const auto groups = together::try_together(
        store, formats::absolute_repo(optional_value(arguments, "--repo"), fs::current_path()),
        [](const std::string& step) { err().say(step, Tone::faint); }, stop.get_token());
    if (arguments.has("--json")) {
        out().json(views::document(groups));
    } else if (groups.empty()) {
        out().say("No pushed branch waits for review.");
    } else {
        std::ranges::for_each(groups, print_group);
    }
    return std::ranges::all_of(groups, &together::Group::is_green) ? Exit::success : Exit::failure;
}

} // namespace

Verb inbox_verb() {
    return {"inbox",
            "List what needs you and what waits for review",
            {{"--together", Takes::nothing,
              "Merge the waiting branches onto today's base and check them; push nothing"},
             {"--repo", Takes::value, "With --together: only this repository", "URL"}},
            inbox_command};
}

} // namespace loops::cli
