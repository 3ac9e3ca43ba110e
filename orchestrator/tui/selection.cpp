#include "tui/selection.h"

#include "report/card_text.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

using views::TaskView;

constexpr int max_alerts = 3;

/// The first item whose `key_of` is `key`, or null.
template <typename Item> const Item* item_with(const std::vector<Item>& items, const auto& key, auto key_of) {
    const auto found = std::ranges::find(items, key, key_of);
    return found == items.end() ? nullptr : &*found;
}

/// `selected`, or if that has gone, the item that has moved up into its `row`. Null for no items.
template <typename Item>
const Item* kept_or_next(const std::vector<Item>& items, const Item* selected, int& row) {
    row = selected != nullptr ? static_cast<int>(selected - items.data())
                              : std::min(row, std::max(count(items) - 1, 0));
    return items.empty() ? nullptr : &items[static_cast<std::size_t>(row)];
}

bool passes(const Task& task, const std::string& filter) {
    const std::string facts =
        lower(fmt::format("{} {} {} {} {} {}", task.id, name_of(task.state()), report::activity(task),
                          task.role, task.title, is_finished(task) ? "finished" : "open"));
    return std::ranges::all_of(split(lower(filter), ' '),
                               [&](const std::string& word) { return contains(facts, word); });
}

int urgency(const Task& task) {
    if (needs_person(task) || task.state() == TaskState::running) {
        return needs_person(task) ? 0 : 1;
    }
    return is_finished(task) ? 3 : 2;
}

bool sorts_before(const TaskView& one, const TaskView& other, Sort sort) {
    switch (sort) {
    case Sort::state:
        return std::pair(urgency(one.task), one.task.state()) <
               std::pair(urgency(other.task), other.task.state());
    case Sort::role: return one.task.role < other.task.role;
    case Sort::priority: return one.task.priority > other.task.priority;
    case Sort::spend: return one.spend.usd > other.spend.usd;
    case Sort::title: return lower(one.task.title) < lower(other.task.title);
    case Sort::plan: break;
    }
    return false;
}

} // namespace

std::vector<Span> alerts(const Snapshot& snapshot) {
    std::vector<Span> found;
    if (!snapshot.failure.empty()) {
        found.push_back({"The board cannot be read: " + snapshot.failure, Tone::bad});
    }
    if (!snapshot.daemon_is_up) {
        found.push_back(
            {"The daemon is down. Changes are kept, and take effect with `loops serve`.", Tone::bad});
    }
    if (!snapshot.status.settings_error.empty()) {
        found.push_back({"Settings: " + snapshot.status.settings_error, Tone::bad});
    }
    for (const Pause& pause : snapshot.status.pauses) {
        found.push_back(
            {fmt::format("Paused {}: {}", pause.subject.empty() ? "all models" : pause.subject, pause.reason),
             Tone::uneasy});
    }
    if (count(found) > max_alerts) {
        found[max_alerts - 1] = {fmt::format("{} more: see `loops status`", count(found) - max_alerts + 1),
                                 Tone::uneasy};
        found.resize(max_alerts);
    }
    return found;
}

Layout layout_of(const State& state, const Snapshot& snapshot) {
    const int top = 2 + count(alerts(snapshot));
    const Box body{0, top, state.size.width, std::max(state.size.height - top - 2, 1)};
    if (state.zoomed) {
        return {.body = body, .page = body};
    }
    const int side = std::clamp(body.width * 3 / 10, 16, 44);
    const Box right = body.from(side + 1);
    const auto* job = job_in(snapshot, state.card.job);
    const int rows =
        std::clamp(job == nullptr ? 0 : count(job->tasks) + 1, 1, std::max(body.height * 2 / 5, 1));
    return {.body = body,
            .jobs = {0, top, side, body.height},
            .tasks = {right.x, top, right.width, rows},
            .page = {right.x, top + rows + 1, right.width, std::max(body.height - rows - 1, 1)}};
}

const views::JobView* job_in(const Snapshot& snapshot, const JobId& id) {
    return item_with(snapshot.status.jobs, id, [](const views::JobView& view) { return view.job.id; });
}

const TaskView* task_in(const Snapshot& snapshot, const CardId& card) {
    const auto* job = job_in(snapshot, card.job);
    const auto id_of = [](const TaskView& view) { return view.task.id; };
    return job == nullptr ? nullptr : item_with(job->tasks, card.task, id_of);
}

const views::InboxItem* open_item(const State& state, const Snapshot& snapshot) {
    return item_with(snapshot.inbox, state.item, &views::InboxItem::key);
}

const Attempt* open_attempt(const State& state, const Snapshot& snapshot) {
    const Attempt* chosen = item_with(snapshot.attempts, state.attempt, &Attempt::id);
    return chosen != nullptr || snapshot.attempts.empty() ? chosen : &snapshot.attempts.back();
}

std::vector<const TaskView*> listed_tasks(const State& state, const Snapshot& snapshot) {
    std::vector<const TaskView*> listed;
    if (const auto* job = job_in(snapshot, state.card.job)) {
        for (const TaskView& view : job->tasks) {
            // The selection stays when its task stops matching, so that the next key hits no other card.
            if (state.filter.empty() || view.task.id == state.card.task || passes(view.task, state.filter)) {
                listed.push_back(&view);
            }
        }
    }
    std::stable_sort(listed.begin(), listed.end(), [&](const TaskView* one, const TaskView* other) {
        return sorts_before(*one, *other, state.sort);
    });
    return listed;
}

int first_row(const State& state, const Snapshot& snapshot) {
    const int last = std::max(count(snapshot.page) - layout_of(state, snapshot).page.height, 0);
    return std::clamp(state.scroll.value_or(state.tab == Tab::log ? last : 0), 0, last);
}

void select(State& state, const CardId& card) {
    if (card.id() != state.card.id()) {
        state.card = card;
        state.attempt.clear();
        state.scroll.reset();
        state.match.reset();
    }
}

void settle(State& state, const Snapshot& snapshot) {
    const auto* job = kept_or_next(snapshot.status.jobs, job_in(snapshot, state.card.job), state.job_row);
    if (job == nullptr || job->job.id != state.card.job) {
        select(state, {job == nullptr ? JobId() : job->job.id, ""});
    }
    const auto* item = kept_or_next(snapshot.inbox, open_item(state, snapshot), state.item_row);
    state.item = item == nullptr ? "" : item->key;
}

} // namespace loops::tui
