#include "tui/input.h"

#include "policy/steering/actions.h"
#include "tui/movement.h"
#include "tui/prompt.h"
#include "tui/selection.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

CardId selected_card(const State& state, const Snapshot& snapshot) {
    if (state.view != View::inbox) {
        return state.card;
    }
    const auto* item = open_item(state, snapshot);
    return item == nullptr ? CardId{} : item->card;
}

std::string first_text(Verb verb, const CardId& card, const State& state, const Snapshot& snapshot) {
    const auto* view = task_in(snapshot, card);
    if (view != nullptr && one_of(verb, Verb::title, Verb::body)) {
        return verb == Verb::title ? view->task.title : view->task.body;
    }
    return verb == Verb::filter ? state.filter : "";
}

/// "" for an action that destroys nothing.
std::string warning_for(const Request& action, const Snapshot& snapshot) {
    const auto* job = job_in(snapshot, action.card.job);
    const auto* task = task_in(snapshot, action.card);
    const std::string job_title = job == nullptr ? "" : job->job.title;
    const std::string name = fmt::format("{} {} ({})", task == nullptr ? "job" : "task", action.card.id(),
                                         one_line(task == nullptr ? job_title : task->task.title, 60));
    switch (action.verb) {
    case Verb::cancel:
        return fmt::format("Cancel {} and {}?", name,
                           task == nullptr ? "all of its tasks" : "what depends on it");
    // The selection moves on once a job is approved, so a doubled key would approve the next unseen.
    case Verb::approve:
        return fmt::format(
            "Approve {}{}?",
            job != nullptr && policy::may_approve_checks(job->job) ? "the changed checks of " : "", name);
    case Verb::archive: return fmt::format("Archive {}?", name);
    case Verb::skip: return fmt::format("Skip {}? Its work does not land.", name);
    case Verb::remove: return fmt::format("Remove {}, with its logs and results?", name);
    default: return "";
    }
}

template <typename Enum> void choose(Enum& value, const Request& action, State& state) {
    if (const auto chosen = enum_named<Enum>(lower(action.text))) {
        value = *chosen;
    } else {
        const auto words = enum_names(value);
        refuse(state, action, "Choose from " + join({words.begin(), words.end()}, ", "));
    }
}

/// Does what concerns only the screen, and passes on the rest.
std::optional<Request> dispatch(State& state, const Snapshot& snapshot, const Request& action) {
    if (one_of(action.verb, Verb::inbox, Verb::help)) {
        const View view = action.verb == Verb::inbox ? View::inbox : View::help;
        state.view = state.view == view ? View::board : view;
    } else if (action.verb == Verb::search) {
        state.view = View::board;
        state.search = action.text;
        state.match.reset();
        if (!state.search.empty()) {
            find_next(state, snapshot, 1);
        }
    } else if (action.verb == Verb::filter) {
        state.filter = action.text;
        select(state, {state.card.job, ""});
    } else if (action.verb == Verb::sort) {
        choose(state.sort, action, state);
    } else if (action.verb == Verb::theme) {
        choose(state.theme, action, state);
    } else if (action.verb == Verb::go) {
        go_to(state, snapshot, action.text);
    } else if (std::string warning = warning_for(action, snapshot); !warning.empty()) {
        state.question = {std::move(warning), action};
    } else {
        return action;
    }
    return std::nullopt;
}

std::optional<Request> begin_command(State& state, const Snapshot& snapshot, const TopCommand& command,
                                     CardId card, const std::string& text) {
    if (command.verb == Verb::unarchive && state.view == View::inbox) {
        card = {state.archived, ""}; // An archived job is not in the inbox to be selected.
    }
    if (command.needs == Needs::job) {
        card.task.clear();
    }
    if ((command.needs != Needs::nothing && card.job.empty()) ||
        (command.needs == Needs::task && card.task.empty())) {
        state.notice = {command.needs == Needs::task ? "Select a task first." : "Nothing is selected.",
                        Tone::uneasy};
    } else if (command.argument.empty() && !text.empty()) {
        state.notice = {fmt::format("/{} takes no text: it acts on what is selected.", command.name),
                        Tone::bad};
    } else if (!command.argument.empty() && text.empty()) {
        state.prompt = {command.verb, card, first_text(command.verb, card, state, snapshot)};
    } else {
        return dispatch(state, snapshot, {command.verb, card, text});
    }
    return std::nullopt;
}

std::optional<Request> submit_line(State& state, const Snapshot& snapshot, const Prompt& prompt) {
    const std::string line = prompt.before + prompt.after;
    if (prompt.verb) {
        const bool may_be_empty = one_of(*prompt.verb, Verb::filter, Verb::search, Verb::body);
        if (trim(line).empty() && !may_be_empty) {
            return std::nullopt;
        }
        return dispatch(state, snapshot, {*prompt.verb, prompt.card, std::string(trim(line))});
    }
    const auto [name, text] = split_command(line);
    if (const TopCommand* command = command_named(name)) {
        return begin_command(state, snapshot, *command, prompt.card, text);
    }
    if (!name.empty()) {
        state.notice = {fmt::format("/{} names no one command. Tab completes.", name), Tone::bad};
        state.prompt = prompt;
    }
    return std::nullopt;
}

/// Pasted text is only ever text: its line ends send nothing, and its letters are no keys.
void take_pasted(State& state, const Snapshot& snapshot, Key pressed) {
    if (state.prompt && pressed == key::tab) {
        state.prompt->before += '\t';
    } else if (state.prompt && one_of(pressed, key::enter, key::new_line)) {
        state.prompt->before += '\n';
    } else if (state.prompt && pressed >= U' ') {
        edit(*state.prompt, pressed, snapshot);
    }
}

} // namespace

std::optional<Request> press(State& state, const Snapshot& snapshot, Key pressed) {
    if (state.pasting || pressed == key::paste_begins) {
        state.pasting = !one_of(pressed, key::paste_ends, key::escape);
        take_pasted(state, snapshot, pressed);
        return std::nullopt;
    }
    state.notice = {};
    if (const auto question = std::exchange(state.question, std::nullopt)) {
        return one_of(pressed, U'y', U'Y') ? std::optional(question->if_yes) : std::nullopt;
    }
    if (state.prompt && one_of(pressed, key::enter, key::escape)) {
        const Prompt prompt = *state.prompt;
        state.prompt.reset();
        return pressed == key::enter ? submit_line(state, snapshot, prompt) : std::nullopt;
    }
    const auto command = std::ranges::find(top_commands(), pressed, &TopCommand::key);
    if (state.prompt) {
        edit(*state.prompt, pressed, snapshot);
    } else if (one_of(pressed, U'/', U':')) {
        state.prompt = {.card = selected_card(state, snapshot)};
    } else if (pressed != 0 && command != top_commands().end()) {
        return begin_command(state, snapshot, *command, selected_card(state, snapshot), "");
    } else {
        move_about(state, snapshot, pressed);
    }
    return std::nullopt;
}

void refuse(State& state, const Request& action, const std::string& reason) {
    state.notice = {reason, Tone::bad};
    if (!action.text.empty()) {
        state.prompt = {action.verb, action.card, action.text};
    }
}

} // namespace loops::tui
