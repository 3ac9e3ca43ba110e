#include "report/card_text.h"
#include "tui/draw.h"
#include "tui/pages.h"
#include "tui/selection.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

constexpr int state_column = 10;
constexpr int id_column = 7;

/// A rule above `box`, with `title` set into it.
void draw_heading(Grid& grid, Box box, Line title) {
    title.insert(title.begin(), {"─ ", Tone::faint});
    title.push_back({" "});
    for (int x = grid.put(box.row(-1), title); x < box.width; ++x) {
        grid.put(box.row(-1).from(x), {{"─", Tone::faint}});
    }
}

Span pane_name(const std::string& name, bool focused) { return {name, focused ? Tone::accent : Tone::plain}; }

/// The first of `rows` items to show, so that the selected one is near the middle.
int first_shown(int selected, int items, int rows) {
    return std::clamp(selected - (rows / 2), 0, std::max(items - rows, 0));
}

Span state_cell(std::string_view state) { return {fitted(state, state_column), tone_of(state)}; }

Line job_standing(const views::JobView& view, int width) {
    const auto has_state = [&](auto... states) {
        return std::ranges::count_if(view.tasks,
                                     [&](const auto& one) { return one_of(one.task.state(), states...); });
    };
    const std::string figures = fmt::format(
        " {}/{} {}", has_state(TaskState::done),
        count(view.tasks) - has_state(TaskState::cancelled, TaskState::skipped), usd_text(view.spend.usd));
    const std::string_view activity = report::activity(view.job);
    const int room = width - 3 - count(figures);
    if (view.job.state != JobState::done || !report::has_graded_work(view.job)) {
        return {{"  "}, {fitted(activity, room), tone_of(activity)}, {figures, Tone::faint}};
    }
    const report::Headline& headline = view.headline;
    return {{"  "},
            {fitted(headline.label, std::max(room, count(headline.label))), tone_of(headline.grade)},
            {room < count(headline.label) ? "" : figures, Tone::faint}};
}

void draw_jobs(Grid& grid, Box box, const State& state, const Snapshot& snapshot) {
    const auto& jobs = snapshot.status.jobs;
    const bool focused = state.focus == Pane::jobs;
    draw_heading(grid, box, {pane_name(fmt::format("Jobs {}", jobs.size()), focused)});
    const auto* chosen = job_in(snapshot, state.card.job);
    const int selected = chosen == nullptr ? 0 : static_cast<int>(chosen - jobs.data());
    const int first = first_shown(selected, count(jobs), box.height / 2);
    for (int place = first; place < std::min(count(jobs), first + (box.height / 2)); ++place) {
        const views::JobView& view = nth(jobs, place);
        const Box rows{box.x, box.y + (2 * (place - first)), box.width, 2};
        const bool asks =
            std::ranges::any_of(view.tasks, [](const auto& one) { return needs_person(one.task); });
        grid.put(rows, {{place == selected ? "›" : " "},
                        {asks ? "!" : " ", Tone::bad},
                        {view.job.title, is_finished(view.job.state) ? Tone::plain : Tone::strong}});
        grid.put(rows.row(1), job_standing(view, box.width));
        if (place == selected) {
            grid.mark(rows, focused ? Mark::cursor : Mark::chosen);
        }
    }
    for (int y = -1; y < box.height; ++y) {
        grid.put({box.width, box.y + y, 1, 1}, {{y < 0 ? "┬" : "│", Tone::faint}});
    }
}

Line task_row(const views::TaskView& view, int width) {
    constexpr int role_column = 10;
    constexpr int room_for_more = 76;
    const Task& task = view.task;
    std::string more = ' ' + fitted(task.role, role_column);
    if (width >= room_for_more) {
        more += fmt::format(" {:8} {:>7}", name_of(task.priority), usd_text(view.spend.usd));
    }
    return {{fitted(task.id, id_column), Tone::faint},
            state_cell(report::activity(task)),
            {fitted((task.parent.empty() ? "" : "└ ") + task.title,
                    width - id_column - state_column - width_of(more))},
            {more, Tone::faint}};
}

void draw_tasks(Grid& grid, Box box, const State& state, const Snapshot& snapshot) {
    const auto* job = job_in(snapshot, state.card.job);
    const auto tasks = listed_tasks(state, snapshot);
    const bool focused = state.focus == Pane::tasks;
    const Span filter{state.filter.empty() ? "" : " · filter: " + state.filter, Tone::uneasy};
    const Span sort{state.sort == Sort::plan ? "" : fmt::format(" · by {}", name_of(state.sort)),
                    Tone::faint};
    draw_heading(grid, box, {pane_name(fmt::format("Tasks {}", tasks.size()), focused), filter, sort});
    if (job == nullptr) {
        grid.put(box.from(1), {{"No jobs yet. `loops add TITLE` makes one.", Tone::faint}});
        return;
    }
    // Row 0 is the job itself.
    const auto chosen = std::ranges::find(tasks, task_in(snapshot, state.card));
    const int selected = chosen == tasks.end() ? 0 : static_cast<int>(chosen - tasks.begin()) + 1;
    const int first = first_shown(selected, count(tasks) + 1, box.height);
    for (int place = first; place <= std::min(count(tasks), first + box.height - 1); ++place) {
        const Box row = box.row(place - first);
        grid.put(row.from(1), place > 0 ? task_row(*nth(tasks, place - 1), box.width - 1)
                                        : Line{{fitted(job->job.id, id_column), Tone::faint},
                                               state_cell(name_of(job->job.state)),
                                               {"The whole job", Tone::strong}});
        if (place == selected) {
            grid.put(row, {{"›"}});
            grid.mark(row, focused ? Mark::cursor : Mark::chosen);
        }
    }
}

Line tab_names(const State& state, const Snapshot& snapshot) {
    Line line;
    const auto* job = job_in(snapshot, state.card.job);
    for (const Tab tab : {Tab::card, Tab::log, Tab::diff, Tab::loop}) {
        const std::string name = fmt::format("{} {}", static_cast<int>(tab) + 1, name_of(tab));
        if (tab == state.tab) {
            line.push_back({'[' + name + ']', state.focus == Pane::detail ? Tone::accent : Tone::strong});
        } else if (tab != Tab::loop || (job != nullptr && job->job.mode == Mode::loop)) {
            line.push_back({' ' + name + ' ', Tone::faint});
        }
    }
    if (const Attempt* attempt = open_attempt(state, snapshot); attempt != nullptr && state.tab == Tab::log) {
        line.push_back({fmt::format(
            " {}{} {}/{}", attempt->task == state.card.task ? "" : attempt->task + ' ', attempt->label(),
            attempt - snapshot.attempts.data() + 1, snapshot.attempts.size())});
        line.push_back({attempt->is_live() ? " live" : "", Tone::busy});
    }
    return line;
}

void mark_matches(Grid& grid, Box row, const Line& line, const std::string& search, Mark mark) {
    std::string text;
    for (const Span& span : line) {
        text += lower(span.text);
    }
    for (auto at = text.find(search); at != std::string::npos; at = text.find(search, at + search.size())) {
        grid.mark({row.x + width_of(text.substr(0, at)), row.y, width_of(search), 1}, mark);
    }
}

void draw_page(Grid& grid, Box box, const State& state, const Snapshot& snapshot) {
    draw_heading(grid, box, tab_names(state, snapshot));
    const int first = first_row(state, snapshot);
    const int rows = count(snapshot.page);
    if (rows == 0 && !state.card.job.empty()) {
        constexpr auto nothing =
            names("", "No output yet.", "No stored changes yet.", "No goal loop runs here.");
        grid.put(box.from(1), {{std::string(nth(nothing, static_cast<int>(state.tab))), Tone::faint}});
    }
    for (int place = first; place < std::min(rows, first + box.height); ++place) {
        const Box row = box.row(place - first).from(1);
        grid.put(row, nth(snapshot.page, place));
        if (!state.search.empty()) {
            mark_matches(grid, row, nth(snapshot.page, place), lower(state.search),
                         place == state.match ? Mark::cursor : Mark::chosen);
        }
    }
    if (rows > box.height) {
        const int thumb = first * (box.height - 1) / (rows - box.height);
        grid.put(box.row(thumb).from(box.width - 1), {{"▐", Tone::faint}});
    }
}

void draw_rows(Grid& grid, Box box, const Page& page, int first) {
    for (int place = first; place < std::min(count(page), first + box.height); ++place) {
        grid.put(box.row(place - first).from(1), nth(page, place));
    }
}

} // namespace

void draw_board(Grid& grid, const State& state, const Snapshot& snapshot) {
    const Layout layout = layout_of(state, snapshot);
    if (!state.zoomed) {
        draw_jobs(grid, layout.jobs, state, snapshot);
        draw_tasks(grid, layout.tasks, state, snapshot);
        grid.put({layout.page.x - 1, layout.page.y - 1, 1, 1}, {{"├", Tone::faint}});
    }
    draw_page(grid, layout.page, state, snapshot);
}

void draw_inbox(Grid& grid, const State& state, const Snapshot& snapshot) {
    const Box body = layout_of(state, snapshot).body;
    draw_heading(grid, body, {pane_name("Inbox", true)});
    const views::InboxItem* open = open_item(state, snapshot);
    if (open == nullptr) {
        grid.put(body.from(1), {{"Nothing waits for you.", Tone::faint}});
        return;
    }
    const int rows = std::min(count(snapshot.inbox), std::max(body.height * 2 / 5, 1));
    const int selected = static_cast<int>(open - snapshot.inbox.data());
    const int first = first_shown(selected, count(snapshot.inbox), rows);
    for (int place = first; place < first + rows; ++place) {
        const views::InboxItem& item = nth(snapshot.inbox, place);
        grid.put(body.row(place - first), {{place == selected ? "›" : " "},
                                           {fitted(item.card.id(), id_column), Tone::faint},
                                           state_cell(name_of(item.kind)),
                                           {fitted(item.title, body.width / 4) + ' '},
                                           {one_line(item.why.reason, 600), Tone::faint}});
    }
    grid.mark(body.row(selected - first), Mark::cursor);
    const Box below{0, body.y + rows + 1, body.width, body.height - rows - 1};
    draw_heading(grid, below,
                 {{local_time(open->at, "%a %H:%M "), Tone::faint}, {open->title, Tone::strong}});
    Page page;
    add_text(page, open->why.reason, body.width - 2);
    add_text(page, open->why.command, body.width - 2, Tone::faint);
    draw_rows(grid, below, page, 0);
}

void draw_help(Grid& grid, const State& state, const Snapshot& snapshot) {
    const Box body = layout_of(state, snapshot).body;
    draw_heading(grid, body, {pane_name("Keys", true)});
    draw_rows(grid, body, help_page(), state.help_scroll);
}

} // namespace loops::tui
