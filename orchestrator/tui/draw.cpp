#include "tui/draw.h"

#include "policy/steering/actions.h"
#include "report/card_text.h"
#include "tui/pages.h"
#include "tui/prompt.h"
#include "tui/selection.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

constexpr Size smallest{40, 12};

void draw_header(Grid& grid, const Snapshot& snapshot) {
    const Box top{0, 0, grid.size().width, 1};
    const auto waiting = std::ranges::count_if(
        snapshot.inbox, [](const views::InboxItem& item) { return item.kind < views::InboxKind::message; });
    const views::Today& today = snapshot.status.today;
    grid.put(top, {{" loops  ", Tone::strong},
                   snapshot.daemon_is_up ? Span{"daemon up", Tone::good} : Span{"daemon down", Tone::bad},
                   {snapshot.status.paused ? "  paused" : "", Tone::uneasy},
                   {fmt::format("  slots {}/{}", snapshot.status.slots_used, snapshot.status.slots)},
                   {fmt::format("  inbox {}", snapshot.inbox.size()), waiting > 0 ? Tone::bad : Tone::plain},
                   {"  today " + report::spend_text(today.spend, today.cap)}});
    grid.mark(top, Mark::bar);
    for (int row = 1; const Span& alert : alerts(snapshot)) {
        grid.put(top.row(row++).from(1), {alert});
    }
}

/// Pairs of a key and what it does.
Line hint_line(const Strings& words) {
    Line line{{" "}};
    for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
        line.insert(line.end(), {{words[at], Tone::accent}, {' ' + words[at + 1] + "  "}});
    }
    return line;
}

/// The most useful of a card's actions, as many as the line has room for.
std::vector<Verb> hinted_verbs(const std::vector<Action>& actions, bool of_job) {
    using enum ActionKind;
    using Hints = std::vector<std::pair<ActionKind, Verb>>;
    const Hints for_job{{approve, Verb::approve},     {retry, Verb::retry},   {archive, Verb::archive},
                        {unarchive, Verb::unarchive}, {reopen, Verb::reopen}, {comment, Verb::broadcast},
                        {add_task, Verb::add},        {remove, Verb::remove}};
    const Hints for_stopped{
        {retry, Verb::answer}, {retry, Verb::retry}, {skip, Verb::skip}, {cancel, Verb::cancel}};
    const Hints for_task{{edit, Verb::title},    {edit, Verb::body},       {assign, Verb::role},
                         {cancel, Verb::cancel}, {comment, Verb::comment}, {duplicate, Verb::duplicate}};
    const bool has_stopped = policy::offers(actions, retry) && !policy::offers(actions, run_next);
    std::vector<Verb> verbs;
    for (const auto& [kind, verb] : of_job ? for_job : has_stopped ? for_stopped : for_task) {
        if (policy::offers(actions, kind) && verbs.size() < (of_job ? 3U : 4U)) {
            verbs.push_back(verb);
        }
    }
    return verbs;
}

Strings card_hints(const State& state, const Snapshot& snapshot) {
    const auto* job = job_in(snapshot, state.card.job);
    const auto* view = task_in(snapshot, state.card);
    if (job == nullptr) {
        return {};
    }
    if (state.focus == Pane::detail && state.tab == Tab::diff) {
        return {"{ }", "file", "f", "find", "z", "zoom"};
    }
    if (state.focus == Pane::detail) {
        return {"f", "find", "[ ]", "attempt", "z", "zoom", "O", "pop out"};
    }
    Strings words = view == nullptr ? Strings{"Tab", "pane"} : Strings{};
    if (view != nullptr && view->task.state() == TaskState::running) {
        words = {"S", "shell"};
    }
    for (const Verb verb : hinted_verbs(view == nullptr ? job->actions : view->actions, view == nullptr)) {
        const TopCommand& command = command_of(verb);
        words.insert(words.end(),
                     {std::string(1, static_cast<char>(command.key)), std::string(command.name)});
    }
    if (view != nullptr && is_finished(view->task)) {
        words.insert(words.end(), {"F", "filter", "o", "sort"});
    }
    return words;
}

Line hints(const State& state, const Snapshot& snapshot) {
    if (state.question) {
        return hint_line({"y", "yes", "any other key", "no"});
    }
    if (state.prompt) {
        const Strings words = completions(*state.prompt, snapshot);
        return words.empty() ? hint_line({"Enter", "send", "^J", "new line", "Esc", "leave"})
                             : hint_line({"Tab", join(words, " ")});
    }
    if (state.view != View::board) {
        return hint_line(state.view == View::help ? Strings{"↑ ↓", "scroll", "Esc", "back", "q", "quit"}
                                                  : Strings{"a", "answer", "c", "comment", "m", "archive",
                                                            "p", "approve", "Enter", "open", "Esc", "back"});
    }
    Strings words = card_hints(state, snapshot);
    words.insert(words.end(), {"i", "inbox", "/", "command", "?", "help", "q", "quit"});
    return hint_line(words);
}

/// The rows above the hints: a notice or a question, then the line that is being typed.
Page dialogue(const State& state) {
    constexpr std::string_view cursor = "▏";
    const int width = state.size.width - 2;
    const int most = state.size.height / 4;
    Page page;
    add_text(page, state.question ? state.question->text + " (y/N)" : state.notice.text, width,
             state.question ? Tone::uneasy : state.notice.tone);
    page.resize(std::min(page.size(), static_cast<std::size_t>(most)));
    if (const auto& prompt = state.prompt) {
        std::string label = "/";
        if (prompt->verb) {
            const TopCommand& command = command_of(*prompt->verb);
            label = fmt::format("{}{}: ", command.name,
                                command.needs == Needs::nothing ? "" : ' ' + prompt->card.id());
        }
        const std::string upto = label + prompt->before + std::string(cursor);
        const Strings rows = wrapped(upto + prompt->after, width);
        const int first =
            std::clamp(count(wrapped(upto, width)) - most + 1, 0, std::max(count(rows) - most, 0));
        for (int place = first; place < std::min(count(rows), first + most); ++place) {
            const std::string& row = nth(rows, place);
            const std::size_t lead = place == 0 ? std::min(label.size(), row.size()) : 0;
            page.push_back({{row.substr(0, lead), Tone::accent}, {row.substr(lead)}});
        }
    }
    return page;
}

} // namespace

Grid draw(const State& state, const Snapshot& snapshot) {
    Grid grid(state.size);
    const Box screen{0, 0, state.size.width, state.size.height};
    if (screen.width < smallest.width || screen.height < smallest.height) {
        grid.put(screen, {{fmt::format("Too small: needs {}x{}", smallest.width, smallest.height)}});
        return grid;
    }
    draw_header(grid, snapshot);
    if (state.view == View::board) {
        draw_board(grid, state, snapshot);
    } else {
        (state.view == View::inbox ? draw_inbox : draw_help)(grid, state, snapshot);
    }
    const Page rows = dialogue(state);
    for (int y = screen.height - 1 - count(rows); const Line& row : rows) {
        grid.put(screen.row(y), {{fitted("", screen.width)}});
        grid.put(screen.row(y++).from(1), row);
    }
    grid.put(screen.row(screen.height - 1), hints(state, snapshot));
    grid.mark(screen.row(screen.height - 1), Mark::bar);
    return grid;
}

} // namespace loops::tui
