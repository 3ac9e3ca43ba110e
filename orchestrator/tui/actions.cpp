#include "tui/actions.h"

#include "commands/added_tasks.h"
#include "commands/limits.h"
#include "commands/steer.h"
#include "commands/waiting_tasks.h"
#include "tui/input.h"
#include "upkeep/pruning.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

Reply pop_out(const Store& store, const std::string& id) {
    const Strings follow{program_folder() / "loops", "--home", store.home().root, "logs", id, "--follow"};
    const Finished ended =
        run_command({.argv = pane_command(own_environment(), follow).value(), .timeout = 10s}).value();
    if (!ended.succeeded()) {
        throw Error("No pane was opened: " + one_line(ended.err));
    }
    return {"The log is in a new pane."};
}

Reply remove_or_ask(const Request& action, Store& store, State& state) {
    const JobId& job = action.card.job;
    const auto unpushed = action.verb == Verb::discard ? upkeep::Unpushed::destroy : upkeep::Unpushed::keep;
    if (const auto reply = upkeep::remove_job(store, job, unpushed).value()) {
        return *reply;
    }
    state.question = {
        fmt::format("Job {} has work that was never pushed, and exists nowhere else. Destroy it?", job),
        {Verb::discard, action.card}};
    return {};
}

Result<Reply> carry_out(const Request& action, Store& store, State& state) {
    const std::string& id = action.card.id();
    const std::string& text = action.text;
    const std::string first_line = text.substr(0, text.find('\n'));
    switch (action.verb) {
    case Verb::answer:
    case Verb::retry: return commands::retry(store, id, text);
    case Verb::comment:
    case Verb::broadcast: return commands::comment(store, id, text);
    case Verb::reopen: return commands::reopen(store, id, text);
    case Verb::add:
        return commands::add_task(
            store, id, {.title = first_line, .body = std::string(trim(text.substr(first_line.size())))});
    case Verb::duplicate: return commands::duplicate_task(store, id);
    case Verb::title: return commands::edit_task(store, id, {.title = text});
    case Verb::body: return commands::edit_task(store, id, {.body = text});
    case Verb::role: return commands::assign(store, id, text);
    case Verb::priority:
        return commands::edit_task(store, id, {.priority = commands::parse_priority(text).value()});
    case Verb::next: return commands::run_next(store, id);
    case Verb::skip: return commands::skip(store, id);
    case Verb::cancel: return commands::cancel(store, id);
    case Verb::approve: return commands::approve(store, id);
    case Verb::allow: return commands::allow(store, text, id);
    case Verb::budget: return commands::budget(store, id, commands::parse_cap(text, false).value());
    case Verb::archive: return commands::archive(store, id);
    case Verb::remove:
    case Verb::discard: return remove_or_ask(action, store, state);
    case Verb::popout: return pop_out(store, id);
    case Verb::pause:
    case Verb::resume: return commands::set_paused(store, action.verb == Verb::pause);
    default: return Reply{};
    }
}

} // namespace

void perform(const Request& action, Store& store, State& state) {
    const auto reply = guarded([&] { return carry_out(action, store, state).value(); });
    if (!reply) {
        refuse(state, action, reply.error().message());
        return;
    }
    Strings changes;
    for (const ChangedCard& card : reply->changed) {
        changes.push_back(fmt::format("{} is {}", card.id, card.state));
    }
    state.notice = {reply->message.empty() ? join(changes, ", ") : reply->message, Tone::good};
}

Result<Strings> pane_command(const Environment& env, const Strings& program) {
    Strings words;
    if (env.contains("TMUX")) {
        words = {"tmux", "split-window", "-d"};
    } else if (env.contains("KITTY_LISTEN_ON")) {
        words = {"kitty", "@", "launch", "--keep-focus"};
    } else {
        return bad_input("A pane needs tmux, or Kitty with allow_remote_control and listen_on.");
    }
    // The pane would otherwise close on the log's last lines.
    words.insert(words.end(), {"sh", "-c", R"("$@"; printf 'Enter closes this pane. '; read -r _)", "sh"});
    words.insert(words.end(), program.begin(), program.end());
    return words;
}

} // namespace loops::tui
