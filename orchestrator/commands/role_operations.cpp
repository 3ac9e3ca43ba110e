// The operations on roles and settings.

#include "base/json.h"
#include "commands/operation_parts.h"
#include "commands/settings_editor.h"
#include "policy/access/remote_access.h"
#include "views/documents.h"

namespace loops::commands {
namespace {

constexpr int jobs_in_handoffs = 200;

struct Handoffs {
    std::map<std::string, std::pair<int, int>> loads; // By role: its tasks, and those that run.
    std::map<std::array<std::string, 3>, int> edges;  // By from, to and kind.

    void add(const std::vector<Task>& tasks) {
        std::map<TaskId, std::string> roles;
        for (const Task& task : tasks) {
            roles[task.id] = task.role;
        }
        for (const Task& task : tasks) {
            const auto follow = [&](const TaskId& from, const char* kind) {
                if (!task.role.empty() && !roles[from].empty()) {
                    ++edges[{roles[from], task.role, kind}];
                }
            };
            follow(task.parent, "delegation");
            std::ranges::for_each(task.depends_on, [&](const TaskId& id) { follow(id, "dependency"); });
            loads[task.role].first += 1;
            loads[task.role].second += task.state() == TaskState::running ? 1 : 0;
        }
        loads.erase("");
    }
};

Json handoffs_operation(Store& store, const Json& /*given*/) {
    Handoffs handoffs;
    for (const auto& role : store.lenient_config().roles) {
        handoffs.loads.try_emplace(role.first);
    }
    for (const auto& jobs : {store.board().open_jobs(), store.board().finished_jobs(jobs_in_handoffs)}) {
        for (const Job& job : jobs) {
            handoffs.add(store.board().tasks(job.id));
        }
    }
    Json json{{"roles", Json::array()}, {"edges", Json::array()}};
    for (const auto& [name, load] : handoffs.loads) {
        json["roles"].push_back({{"name", name}, {"tasks", load.first}, {"running", load.second}});
    }
    for (const auto& [edge, count] : handoffs.edges) {
        json["edges"].push_back({{"from", edge[0]}, {"to", edge[1]}, {"kind", edge[2]}, {"count", count}});
    }
    return json;
}

Json roles_operation(Store& store, const Json& /*given*/) {
    const Config& config = store.lenient_config();
    Json list = Json::array();
    for (const auto& [name, role] : config.roles) {
        list.push_back({{"name", name},
                        {"description", role.description},
                        {"kind", name_of(role.kind)},
                        {"agent", role.preset.empty() ? name_of(role.agent) : std::string_view(role.preset)},
                        {"model", role.is_model_driven() ? config.model_of(role) : ""},
                        {"runtime", name_of(config.runtime_of(role))},
                        {"read_only", policy::runs_on_host(role, config.settings.runtime)}});
    }
    return Json::object({{"roles", std::move(list)}});
}

Json file_operation(Store& store, const Json& given) {
    EditableFile file = read_editable(store.home(), text_member(given, "name"));
    std::ranges::transform(file.warnings, file.warnings.begin(), views::sendable);
    return {{"path", file.path},           {"text", file.text},     {"version", file.version},
            {"read_only", file.read_only}, {"locked", file.locked}, {"warnings", file.warnings}};
}

Json save_operation(Store& store, const Json& given) {
    save_editable(store.home(), text_member(given, "name"),
                  {text_member(given, "text"), given_text(given, "version")});
    return file_operation(store, given);
}

} // namespace

std::vector<Operation> role_operations() {
    using enum Impact;
    const Input name = needed({"name", "A role's name"});
    const Input text = needed({"text", "The whole file"});
    const Input version{"version", "Of the file that was edited"};
    return {
        operation("roles", "The roles that work can be assigned to", reads, {}, roles_operation),
        operation("handoffs", "Which roles hand work to which", reads, {}, handoffs_operation),
        operation("role", "A role's file", reads, {name}, file_operation),
        operation("save_role", "Add or change a role", destroys, {name, text, version}, save_operation),
        operation("settings", "The file of settings", reads, {}, file_operation),
        operation("save_settings", "Change the settings", destroys, {text, version}, save_operation),
    };
}

} // namespace loops::commands
