#include "base/json.h"
#include "cli/guide/steps.h"
#include "commands/submit.h"

#include <fmt/core.h>

namespace loops::cli {

JobId guide_to_job(Dialogue& dialogue, const Home& home, const std::string& repo) {
    Store store(home);
    std::vector<Job> jobs = store.board().open_jobs();
    std::ranges::move(store.board().finished_jobs(-1), std::back_inserter(jobs));
    if (dialogue.has_answer("--job")) {
        const auto same = std::ranges::find(jobs, title_key(dialogue.flags().text("--job")),
                                            [](const Job& job) { return title_key(job.title); });
        if (same != jobs.end()) {
            dialogue.say(fmt::format("Job {} has that title, so no other was queued.", same->id));
            return same->id;
        }
    } else if (!jobs.empty()) {
        dialogue.say(
            fmt::format("The board has {}. `loops add` queues another.", count_of(jobs.size(), "job")));
        return {};
    }
    if (repo.empty()) {
        if (dialogue.has_answer("--job") && !dialogue.may_ask()) {
            throw bad_input("--job needs a repository: name one with --repo");
        }
        dialogue.say("Skipped, since it needs a repository.", Tone::uneasy);
        return {};
    }
    if (dialogue.may_ask() && !dialogue.has_answer("--job")) {
        dialogue.say("Begin with a change that would take you an hour, and that a test can show.");
    }
    JobId id;
    std::optional<std::string> body;
    const auto queue = [&](const std::string& title) {
        if (!body) {
            body = dialogue.ask_text({"--body", "Add any details, such as how to tell that it works."});
        }
        id = commands::add(store, {{"title", title}, {"body", *body}, {"repo", repo}}, home.root);
    };
    if (!dialogue.ask_until({"--job", "The change, in one line (Enter skips)"}, queue)) {
        dialogue.say("Skipped.", Tone::uneasy);
        return {};
    }
    const Config& config = store.config().value();
    const auto own_cap = config.options_for({.repo = repo}).budget_usd;
    const auto cap = own_cap ? own_cap : config.settings.budget.job.usd;
    dialogue.say(
        fmt::format("Queued as job {}.{}", id, cap ? " It may spend " + usd_text(*cap) + " at most." : ""),
        Tone::good);
    return id;
}

} // namespace loops::cli
