#include "formats/config_parts.h"
#include "formats/job_keys.h"

namespace loops::formats {

void read_profile(const Field& top, Profile& profile) {
    Keys keys(top);
    keys.text("description", profile.description);
    keys.text("prompt", profile.prompt);
    keys.texts("artifacts", profile.artifacts, workspace_path);
    keys.text("plan", profile.plan, workspace_path);
    if (const Field* tasks = keys.given("tasks")) {
        profile.tasks = read_tasks(tasks);
    }
    keys.refuse_others();
}

} // namespace loops::formats
