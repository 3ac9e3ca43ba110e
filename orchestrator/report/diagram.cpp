#include "report/diagram.h"

#include "report/card_text.h"
#include "report/markdown.h"

#include <fmt/core.h>
#include <set>

namespace loops::report {
namespace {

constexpr std::size_t max_nodes = 40;
constexpr std::size_t max_edges = 120;

std::size_t display_rank(const Task* task) {
    if (is_finished(*task)) {
        return 3;
    }
    return task->state() == TaskState::todo ? 2 : task->state() == TaskState::ready ? 1 : 0;
}

/// Only the outline has a colour, so that it suits light and dark themes.
std::string_view outline_colour(TaskState state) {
    switch (state) {
    case TaskState::done: return "#2da44e";
    case TaskState::running: return "#0969da";
    case TaskState::crashed: return "#bf8700";
    case TaskState::blocked:
    case TaskState::gave_up: return "#cf222e";
    default: return "";
    }
}

} // namespace

std::vector<const Task*> most_relevant(const std::vector<Task>& tasks, std::size_t limit) {
    std::array<std::vector<const Task*>, 4> by_rank;
    for (const Task& task : tasks) {
        by_rank.at(display_rank(&task)).push_back(&task);
    }
    std::vector<const Task*> chosen;
    for (const auto& equals : by_rank) {
        std::copy_n(equals.begin(), std::min(equals.size(), limit - chosen.size()),
                    std::back_inserter(chosen));
    }
    std::ranges::sort(chosen);
    return chosen;
}

std::string task_diagram(const std::vector<Task>& tasks) {
    const auto shown = most_relevant(tasks, max_nodes);
    std::set<TaskId> ids;
    Strings lines;
    // The prefix keeps an id from being one of Mermaid's own words.
    for (const Task* task : shown) {
        ids.insert(task->id);
        lines.push_back(
            fmt::format("t_{}[\"{}<br>{}\"]", task->id, mermaid_text(task->title, 48), activity(*task)));
    }
    Strings edges;
    for (const Task* task : shown) {
        for (const TaskId& needed : task->depends_on) {
            if (ids.contains(needed)) {
                edges.push_back(fmt::format("t_{} --> t_{}", needed, task->id));
            }
        }
        if (ids.contains(task->parent)) {
            edges.push_back(fmt::format("t_{} -.-> t_{}", task->id, task->parent));
        }
    }
    if (tasks.size() > shown.size()) {
        lines.push_back(
            fmt::format("more_tasks([\"{} not drawn\"])", count_of(tasks.size() - shown.size(), "task")));
    }
    if (edges.size() > max_edges) {
        lines.push_back(
            fmt::format("more_arrows([\"{} not drawn\"])", count_of(edges.size() - max_edges, "arrow")));
        edges.resize(max_edges);
    }
    lines.insert(lines.end(), edges.begin(), edges.end());
    for (const Task* task : shown) {
        if (const auto colour = outline_colour(task->state()); !colour.empty()) {
            lines.push_back(fmt::format("style t_{} stroke:{},stroke-width:2px", task->id, colour));
        }
    }
    return tasks.empty() ? ""
                         : fmt::format("```mermaid\nflowchart LR\n    {}\n```\n\n", join(lines, "\n    "));
}

} // namespace loops::report
