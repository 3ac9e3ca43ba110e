#include "formats/service_keys.h"

#include "formats/job_keys.h"

namespace loops::formats {
namespace {

Service read_service(const Field& field) {
    Service service{.name = field.key(role_name)};
    Keys keys(field);
    keys.text("image", service.image, image_name);
    keys.texts("command", service.command);
    read_env(keys, service.env);
    keys.read("memory", service.memory, &Field::size, 6 * mib);
    keys.read("ready", service.ready, &Field::shell_command);
    keys.refuse_others();
    if (service.image.empty()) {
        throw field.fault("a service needs an \"image\"");
    }
    return service;
}

} // namespace

void read_services(Keys& owner, JobOptions& options) {
    const Field* field = owner.given("services");
    if (field == nullptr) {
        return;
    }
    if (field->node().kind == Node::Kind::object) {
        std::ranges::transform(field->entries(), std::back_inserter(options.services), read_service);
    } else {
        options.compose_file = field->text(workspace_path);
    }
}

} // namespace loops::formats
