#include "tui/actions.h"

#include "base/json.h"
#include "commands/operations.h"
#include "tui/input.h"
#include "upkeep/pruning.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

std::string pop_out(const Store& store, const std::string& id) {
    const Strings follow{program_folder() / "loops", "--home", store.home().root, "logs", id, "--follow"};
    const Finished ended =
        run_command({.argv = pane_command(own_environment(), follow), .timeout = 10s}).value();
    if (!ended.succeeded()) {
        throw Error("No pane was opened: " + one_line(ended.err));
    }
    return "The log is in a new pane.";
}

std::string remove_or_ask(const Request& action, Store& store, State& state) {
    const JobId& job = action.card.job;
    const auto unpushed = action.verb == Verb::discard ? upkeep::Unpushed::destroy : upkeep::Unpushed::keep;
    if (const auto reply = upkeep::remove_job(store, {job, ""}, unpushed)) {
        return reply->message;
    }
    state.question = {
        fmt::format("Job {} has work that was never pushed, and exists nowhere else. Destroy it?", job),
        {Verb::discard, action.card}};
    return {};
}

/// The operation that a verb stands for, and its inputs.
std::pair<std::string_view, Json> operation_for(const Request& action) {
    const std::string id = action.card.id();
    const std::string& text = action.text;
    const std::string first_line = text.substr(0, text.find('\n'));
    const std::string_view name = command_of(action.verb).name;
    switch (action.verb) {
    case Verb::answer:
    case Verb::retry: return {"unblock", {{"id", id}, {"message", text}}};
    case Verb::comment:
    case Verb::broadcast:
    case Verb::reopen:
        return {"comment", {{"id", id}, {"text", text}, {"reopen", action.verb == Verb::reopen}}};
    case Verb::add:
        return {"add_task",
                {{"id", id}, {"title", first_line}, {"body", trim(text.substr(first_line.size()))}}};
    case Verb::title:
    case Verb::body:
    case Verb::priority: return {"edit", {{"id", id}, {name, text}}};
    case Verb::role: return {"assign", {{"id", id}, {"role", text}}};
    case Verb::fix_verify: return {"unblock", {{"id", id}, {"fix_verify", true}}};
    case Verb::next: return {"run_next", {{"id", id}}};
    case Verb::allow: return {name, {{"host", text}, {"job", id}}};
    case Verb::budget: return {name, {{"id", id}, {"usd", commands::parse_cap(text, false)->usd.value()}}};
    case Verb::pause:
    case Verb::resume: return {name, Json()};
    default: return {name, {{"id", id}}};
    }
}

/// Gives the words for what came of it.
std::string carry_out(const Request& action, Store& store, State& state) {
    if (action.verb == Verb::popout) {
        return pop_out(store, action.card.id());
    }
    if (one_of(action.verb, Verb::remove, Verb::discard)) {
        return remove_or_ask(action, store, state);
    }
    const auto [operation, inputs] = operation_for(action);
    const Json reply = commands::perform(operation, store, inputs);
    Strings changes;
    for (const Json& card : reply.at("changed")) {
        changes.push_back(text_member(card, "id") + " is " + text_member(card, "state"));
    }
    if (action.verb == Verb::archive) {
        state.archived = action.card.job;
        return fmt::format("Archived {}. u undoes that.", action.card.job);
    }
    const std::string message = text_member(reply, "message");
    return message.empty() ? join(changes, ", ") : message;
}

} // namespace

void perform(const Request& action, Store& store, State& state) {
    if (const auto outcome = guarded([&] { return carry_out(action, store, state); })) {
        state.notice = {*outcome, Tone::good};
    } else {
        refuse(state, action, outcome.error().message());
    }
}

Strings pane_command(const Environment& env, const Strings& program) {
    Strings words;
    if (env.contains("TMUX")) {
        words = {"tmux", "split-window", "-d"};
    } else if (env.contains("KITTY_LISTEN_ON")) {
        words = {"kitty", "@", "launch", "--keep-focus"};
    } else {
        throw bad_input("A pane needs tmux, or Kitty with allow_remote_control and listen_on.");
    }
    // The pane would otherwise close on the log's last lines.
    words.insert(words.end(), {"sh", "-c", R"("$@"; printf 'Enter closes this pane. '; read -r _)", "sh"});
    words.insert(words.end(), program.begin(), program.end());
    return words;
}

} // namespace loops::tui
