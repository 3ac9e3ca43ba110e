#include "commands/submit.h"

#include "base/json.h"
#include "formats/config_files.h"
#include "intake/accept.h"

namespace loops::commands {

Result<Checked> check(const Home& home, const SpecText& spec) {
    return guarded([&] {
        const Config config = formats::load_config(home).value();
        return Checked{intake::check_spec(spec.text, config, spec.folder).value(), config.warnings};
    });
}

Result<JobId> submit(Desk& desk, const SpecText& spec) {
    return guarded([&] {
        const Config& config = desk.config().value();
        const Spec checked = intake::check_spec(spec.text, config, spec.folder).value();
        JobId id = desk.board().new_id();
        intake::accept_spec(desk.board(), desk.home(), config, checked, id, wall_time()).value();
        desk.wake();
        return id;
    });
}

std::string spec_of(const Request& request) {
    const bool planned = request.role.empty();
    Json spec{{"mode", name_of(planned ? Mode::automatic : Mode::pre)}};
    const auto set = [](Json& object, const char* key, const auto& value) {
        if (!value.empty()) {
            object[key] = value;
        }
    };
    spec[planned ? "title" : "parent_title"] = request.title;
    set(spec, "body", request.body);
    set(spec, "repo", request.repo);
    set(spec, "base_branch", request.base_branch);
    set(spec, "name", request.name);
    set(spec, "setup", request.setup);
    set(spec, "verify", request.verify);
    set(spec, "until", request.until);
    set(spec, "after", request.after);
    if (!request.priority.empty()) {
        spec["metadata"]["priority"] = request.priority;
    }
    if (!planned) {
        Json task{{"title", request.title}, {"assignee", request.role}};
        set(task, "body", request.body);
        spec["tasks"].push_back(std::move(task));
    }
    return json_text(spec);
}

} // namespace loops::commands
