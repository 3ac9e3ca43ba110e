// The JSON of a spec that has been checked.

#include "base/json.h"
#include "model/repo_url.h"
#include "views/documents.h"

namespace loops::views {

Json document(const intake::CheckedSpec& checked) {
    const Spec& spec = checked.spec;
    Json tasks = Json::array();
    for (const TaskSpec& task : spec.tasks) {
        tasks.push_back(
            {{"title", task.title}, {"assignee", task.assignee}, {"depends_on", task.depends_on}});
    }
    Json services = Json::array();
    for (const Service& each : checked.options.services) {
        if (!each.is_off && !each.image.empty()) {
            services.push_back({{"name", each.name}, {"image", each.image}, {"memory", memory_of(each)}});
        }
    }
    return {{"mode", name_of(spec.mode)},
            {"title", spec.title},
            {"repo", without_credentials(spec.repo)},
            {"tasks", tasks},
            {"services", services},
            {"compose_file", checked.options.compose_file.value_or("")},
            {"warnings", checked.warnings}};
}

} // namespace loops::views
