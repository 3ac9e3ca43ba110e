#include "tui/movement.h"

#include "tui/pages.h"
#include "tui/selection.h"

namespace loops::tui {
namespace {

constexpr int all_the_way = 1'000'000'000;

int distance_of(Key pressed, int page) {
    if (one_of(pressed, key::down, U'j', key::up, U'k')) {
        return one_of(pressed, key::down, U'j') ? 1 : -1;
    }
    if (one_of(pressed, key::page_down, key::control('d'), key::page_up, key::control('u'))) {
        return one_of(pressed, key::page_down, key::control('d')) ? page : -page;
    }
    if (one_of(pressed, key::end, U'G')) {
        return all_the_way;
    }
    return one_of(pressed, key::home, U'g') ? -all_the_way : 0;
}

std::string stepped(const Strings& ids, const std::string& from, int distance) {
    const int place = static_cast<int>(std::ranges::find(ids, from) - ids.begin());
    return ids.empty() ? "" : nth(ids, std::clamp(place + distance, 0, count(ids) - 1));
}

void scroll_to(State& state, const Snapshot& snapshot, int row) {
    state.scroll = row;
    state.scroll = first_row(state, snapshot);
}

void move_by(State& state, const Snapshot& snapshot, int distance) {
    const Layout layout = layout_of(state, snapshot);
    Strings ids;
    if (state.view == View::help) {
        state.help_scroll =
            std::clamp(state.help_scroll + distance, 0, std::max(count(help_page()) - layout.body.height, 0));
    } else if (state.view == View::inbox) {
        std::ranges::transform(snapshot.inbox, std::back_inserter(ids), &views::InboxItem::key);
        state.item = stepped(ids, state.item, distance);
    } else if (state.focus == Pane::jobs) {
        for (const views::JobView& view : snapshot.status.jobs) {
            ids.push_back(view.job.id);
        }
        select(state, {JobId(stepped(ids, state.card.job, distance)), ""});
    } else if (state.focus == Pane::tasks) {
        ids.emplace_back();
        for (const views::TaskView* view : listed_tasks(state, snapshot)) {
            ids.push_back(view->task.id);
        }
        select(state, {state.card.job, TaskId(stepped(ids, state.card.task, distance))});
    } else {
        scroll_to(state, snapshot, first_row(state, snapshot) + distance);
        if (state.tab == Tab::log &&
            first_row(state, snapshot) + layout.page.height >= count(snapshot.page)) {
            state.scroll.reset();
        }
    }
}

void open_tab(State& state, Tab tab) {
    state.view = View::board;
    state.tab = tab;
    state.scroll.reset();
    state.match.reset();
}

void step_attempt(State& state, const Snapshot& snapshot, int step) {
    if (const Attempt* shown = open_attempt(state, snapshot)) {
        Strings ids;
        std::ranges::transform(snapshot.attempts, std::back_inserter(ids), &Attempt::id);
        const AttemptId next(stepped(ids, shown->id, step));
        state.attempt = next == ids.back() ? "" : next;
    }
    open_tab(state, Tab::log);
}

/// Before the first file is the list of them.
void step_file(State& state, const Snapshot& snapshot, int step) {
    const auto begins_file = [&](int row) {
        return !nth(snapshot.page, row).empty() &&
               nth(snapshot.page, row).front().text.starts_with("diff --git ");
    };
    int row = first_row(state, snapshot) + step;
    while (row > 0 && row < count(snapshot.page) && !begins_file(row)) {
        row += step;
    }
    if (row < count(snapshot.page)) {
        scroll_to(state, snapshot, std::max(row, 0));
    }
}

void focus_on(State& state, int pane) {
    state.focus = static_cast<Pane>(std::clamp(pane, 0, static_cast<int>(Pane::detail)));
    state.zoomed = state.zoomed && state.focus == Pane::detail;
    // The job itself is selected whenever its list has the focus.
    if (state.focus == Pane::jobs) {
        select(state, {state.card.job, ""});
    }
}

void move_on_board(State& state, const Snapshot& snapshot, Key pressed) {
    constexpr int panes = 3;
    const int pane = static_cast<int>(state.focus);
    if (one_of(pressed, key::tab, key::back_tab)) {
        focus_on(state, (pane + (pressed == key::tab ? 1 : panes - 1)) % panes);
    } else if (one_of(pressed, key::right, U'l', key::enter)) {
        focus_on(state, pane + 1);
    } else if (pressed == key::escape && !state.search.empty()) {
        state.search.clear();
    } else if (one_of(pressed, key::left, U'h', key::escape)) {
        focus_on(state, pane - 1);
    } else if (one_of(pressed, U'[', U']')) {
        step_attempt(state, snapshot, pressed == U']' ? 1 : -1);
    } else if (one_of(pressed, U'n', U'N') && !state.search.empty()) {
        find_next(state, snapshot, pressed == U'n' ? 1 : -1);
    } else if (one_of(pressed, U'{', U'}') && state.tab == Tab::diff) {
        step_file(state, snapshot, pressed == U'}' ? 1 : -1);
    } else if (pressed == U'z') {
        state.zoomed = !state.zoomed;
        state.focus = Pane::detail;
    }
}

} // namespace

void move_about(State& state, const Snapshot& snapshot, Key pressed) {
    const Layout layout = layout_of(state, snapshot);
    const int page = std::max((state.view == View::board ? layout.page : layout.body).height - 1, 1);
    const auto* item = open_item(state, snapshot);
    if (const int distance = distance_of(pressed, page); distance != 0) {
        move_by(state, snapshot, distance);
    } else if (pressed >= U'1' && pressed <= U'4') {
        open_tab(state, static_cast<Tab>(pressed - U'1'));
    } else if (state.view == View::board) {
        move_on_board(state, snapshot, pressed);
    } else if (pressed == key::escape) {
        state.view = View::board;
    } else if (pressed == key::enter && state.view == View::inbox && item != nullptr &&
               !item->card.job.empty()) {
        go_to(state, snapshot, item->card.id());
        open_tab(state, Tab::card);
    }
}

void find_next(State& state, const Snapshot& snapshot, int step) {
    const int rows = count(snapshot.page);
    const int start = state.match.value_or(first_row(state, snapshot) - step);
    for (int away = 1; away <= rows; ++away) {
        const int row = (((start + (away * step)) % rows) + rows) % rows;
        if (std::ranges::any_of(nth(snapshot.page, row), [&](const Span& span) {
                return contains(lower(span.text), lower(state.search));
            })) {
            state.match = row;
            state.focus = Pane::detail;
            scroll_to(state, snapshot, row - (layout_of(state, snapshot).page.height / 2));
            return;
        }
    }
    state.notice = {"Not found: " + state.search, Tone::uneasy};
}

void go_to(State& state, const Snapshot& snapshot, const std::string& prefix) {
    std::vector<CardId> found;
    for (const views::JobView& job : snapshot.status.jobs) {
        found.push_back({job.job.id, ""});
        for (const views::TaskView& view : job.tasks) {
            found.push_back({job.job.id, view.task.id});
        }
    }
    std::erase_if(found, [&](const CardId& card) { return !card.id().starts_with(lower(prefix)); });
    if (found.size() != 1) {
        state.notice = {(found.empty() ? "No id here begins with " : "Several ids begin with ") + prefix,
                        Tone::bad};
        return;
    }
    select(state, found.front());
    state.view = View::board;
    state.focus = Pane::tasks;
    state.zoomed = false;
}

} // namespace loops::tui
