#include "policy/schedule/new_tasks.h"

#include "base/secrets.h"
#include "policy/holds.h"
#include "policy/schedule/role_choice.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

/// For each task, the places of those that it depends on.
using GraphEdges = std::vector<std::vector<std::size_t>>;

Error task_fault(const TaskSpec& spec, const std::string& message) {
    return bad_input(fmt::format("task \"{}\": {}", one_line(spec.title), message));
}

Error unknown_dependency(const std::vector<TaskSpec>& specs, const TaskSpec& spec, const std::string& title) {
    Strings titles;
    for (const TaskSpec& other : specs) {
        if (&other != &spec) {
            titles.push_back(other.title);
        }
    }
    const std::string meant = nearest(title, titles);
    return task_fault(spec,
                      fmt::format("depends_on names \"{}\", but no task has that title; {}", one_line(title),
                                  meant.empty() ? "give the title of another task in the same list"
                                                : "did you mean \"" + one_line(meant) + "\"?"));
}

GraphEdges graph_edges(const std::vector<TaskSpec>& specs) {
    std::map<std::string, std::size_t> places;
    for (const TaskSpec& spec : specs) {
        if (trim(spec.title).empty()) {
            throw bad_input(fmt::format("task {} has no title", places.size() + 1));
        }
        const std::string key = spec.loose ? std::to_string(places.size()) : title_key(spec.title);
        if (!places.emplace(key, places.size()).second) {
            throw task_fault(spec, "two tasks have this title; titles must be unique");
        }
    }
    GraphEdges edges;
    for (const TaskSpec& spec : specs) {
        auto& needs = edges.emplace_back();
        std::vector<bool> listed(specs.size());
        for (const std::string& title : spec.depends_on) {
            const auto found = places.find(title_key(title));
            if (found == places.end()) {
                throw unknown_dependency(specs, spec, title);
            }
            if (!listed[found->second]) {
                listed[found->second] = true;
                needs.push_back(found->second);
            }
        }
    }
    return edges;
}

enum class GraphVisit : std::uint8_t { never, under_way, finished };

/// Whether a cycle can be reached from `task`. If so, `path` ends with one turn of it.
bool reaches_cycle(const GraphEdges& edges, std::size_t task, std::vector<GraphVisit>& visits,
                   std::vector<std::size_t>& path) {
    if (visits[task] == GraphVisit::finished) {
        return false;
    }
    path.push_back(task);
    if (std::exchange(visits[task], GraphVisit::under_way) == GraphVisit::under_way) {
        return true;
    }
    for (const std::size_t need : edges[task]) {
        if (reaches_cycle(edges, need, visits, path)) {
            return true;
        }
    }
    visits[task] = GraphVisit::finished;
    path.pop_back();
    return false;
}

void require_no_cycle(const std::vector<TaskSpec>& specs, const GraphEdges& edges) {
    std::vector<GraphVisit> visits(specs.size());
    std::vector<std::size_t> path;
    for (std::size_t task = 0; task < specs.size(); ++task) {
        if (reaches_cycle(edges, task, visits, path)) {
            Strings titles;
            std::transform(std::ranges::find(path, path.back()), path.end(), std::back_inserter(titles),
                           [&](std::size_t place) { return '"' + one_line(specs[place].title) + '"'; });
            throw bad_input("depends_on forms a cycle: " + one_line(join(titles, " -> "), 2000) +
                            "; remove one of these dependencies");
        }
    }
}

Result<void> require_assignable(const TaskSpec& spec, Origin origin, const Config& config) {
    if (const auto known = spec.assignee.empty() ? Result<void>{} : require_role(spec.assignee, config);
        !known) {
        return task_fault(spec, known.error().message());
    }
    if (one_of(origin, Origin::planner, Origin::agent)) {
        if (const std::string role = choose_role(spec, Job{}, config); only_people_assign(role, config)) {
            return task_fault(spec,
                              fmt::format("the role \"{}\" runs outside any sandbox, so only a person may "
                                          "assign it; choose another assignee",
                                          role));
        }
    }
    return {};
}

/// Such a path would be stored masked, and its file kept out of the commit (invariant 7).
void require_no_secret_artifact(const TaskSpec& spec) {
    for (const std::string& path : spec.artifacts) {
        if (const auto secret = secret_in(path)) {
            throw task_fault(
                spec, "artifacts: \"" + one_line(masked(path)) + "\" holds " + *secret +
                          ", and such a file is never committed; choose another path, or change the secret");
        }
    }
}

/// A loose task is never given a role that its agent did not name.
void park_if_roleless(Task& task, const TaskSpec& spec, const Config& config) {
    const auto assignable = require_assignable(spec, Origin::agent, config);
    if (spec.assignee.empty() || !assignable) {
        task.role.clear();
        task.phase = phase::Triage{};
        task.why = holds::no_role(task, spec.assignee.empty() ? "" : assignable.error().message());
    }
}

/// A loop's `assignee` is its lead, and not the role of the work that the lead hands out.
std::string job_assignee(const Job& job, const Config& config) {
    return job.mode == Mode::loop ? "" : config.options_for(job).assignee.value_or("");
}

std::string role_of_new_task(const TaskSpec& spec, const Job& job, Origin origin, const Config& config) {
    std::string wanted = job_assignee(job, config);
    if (origin == Origin::planner && !wanted.empty()) {
        return wanted; // A person's choice stands over the decomposer's.
    }
    // The job's assignee is no way for an agent to reach the host.
    const bool barred = origin == Origin::agent && only_people_assign(wanted, config);
    return barred ? choose_role(spec, Job{}, config) : choose_role(spec, job, config);
}

} // namespace

Result<void> validate_graph(const std::vector<TaskSpec>& specs, Origin origin, const Config& config) {
    const auto limit = std::min(max_spec_tasks, static_cast<std::size_t>(config.settings.max_tasks));
    // An agent's tasks are counted with the rest of its job, where `limits.tasks` blocks the card.
    if (const auto most = origin == Origin::agent ? max_spec_tasks : limit; specs.size() > most) {
        return bad_input(fmt::format("{} tasks are more than the limit of {}", specs.size(), most));
    }
    return guarded([&] {
        const GraphEdges edges = graph_edges(specs);
        for (const TaskSpec& spec : specs) {
            if (!spec.loose) {
                require_assignable(spec, origin, config).value();
            }
            require_no_secret_artifact(spec);
        }
        require_no_cycle(specs, edges);
    });
}

std::string choose_role(const TaskSpec& spec, const Job& job, const Config& config) {
    if (!spec.assignee.empty()) {
        return lower(spec.assignee);
    }
    const std::string wanted = job_assignee(job, config);
    return wanted.empty() ? match_role(spec, config) : wanted;
}

std::vector<Task> make_tasks(const std::vector<TaskSpec>& specs, const Job& job, const Task* parent,
                             Origin origin, const Config& config,
                             const std::function<std::string()>& new_id) {
    std::vector<Task> tasks;
    tasks.reserve(specs.size());
    for (const TaskSpec& spec : specs) {
        tasks.push_back({
            .id = TaskId(new_id()),
            .job = job.id,
            .parent = parent == nullptr ? "" : parent->id,
            .origin = origin,
            .title = spec.title,
            .body = spec.body,
            .role = role_of_new_task(spec, job, origin, config),
            .priority = spec.priority.value_or(parent == nullptr ? job.priority : parent->priority),
            .acceptance_criteria = spec.acceptance_criteria,
            .files = spec.files,
            .artifacts = spec.artifacts,
            .lands = parent == nullptr || parent->lands,
            .batch = parent == nullptr ? 0 : parent->latest_run,
        });
        if (spec.loose) {
            park_if_roleless(tasks.back(), spec, config);
        }
    }
    const GraphEdges edges = graph_edges(specs);
    for (std::size_t place = 0; place < tasks.size(); ++place) {
        for (const std::size_t need : edges[place]) {
            tasks[place].depends_on.push_back(tasks[need].id);
        }
    }
    return tasks;
}

} // namespace loops::policy
