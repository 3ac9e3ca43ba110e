#include "commands/submit.h"

#include "base/json.h"
#include "formats/config_files.h"
#include "intake/accept.h"

namespace loops::commands {
namespace {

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

} // namespace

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

Result<JobId> add(Desk& desk, const Request& request, const fs::path& folder) {
    auto id = submit(desk, {spec_of(request), folder});
    // Nobody wrote that spec, so its one line is no place to look.
    if (const std::string place = "line 1: "; !id && id.error().message().starts_with(place)) {
        return Error(id.error().message().substr(place.size()), id.error().kind());
    }
    return id;
}

} // namespace loops::commands
