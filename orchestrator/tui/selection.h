#pragma once

// What is selected and where it stands, for drawing and for keys alike.

#include "tui/state.h"

namespace loops::tui {

/// Each pane has a heading in the row above its box.
struct Layout {
    Box body; // Between the header and the two rows at the bottom.
    Box jobs;
    Box tasks;
    Box page;
};

Layout layout_of(const State& state, const Snapshot& snapshot);

/// What stands under the header: a daemon that is down, a pause, broken settings.
std::vector<Span> alerts(const Snapshot& snapshot);

// Each is null if there is none.
const views::JobView* job_in(const Snapshot& snapshot, const JobId& id);
const views::TaskView* task_in(const Snapshot& snapshot, const CardId& card);
const views::InboxItem* open_item(const State& state, const Snapshot& snapshot);
const Attempt* open_attempt(const State& state, const Snapshot& snapshot);

/// The selected job's tasks, filtered and sorted.
std::vector<const views::TaskView*> listed_tasks(const State& state, const Snapshot& snapshot);

/// The row of the page that is at the top of its pane.
int first_row(const State& state, const Snapshot& snapshot);

void select(State& state, const CardId& card);

/// Moves a selection whose card has left the screen to the card that takes its place.
void settle(State& state, const Snapshot& snapshot);

} // namespace loops::tui
