#include "commands/images.h"

#include "formats/config_files.h"
#include "sandbox/runtime.h"

namespace loops::commands {
namespace {

constexpr const char* own_images = "agent-loops/";

/// Other images are pulled when they are first needed.
Strings own_images_in_use(const Config& config) {
    Strings images;
    const auto add = [&](const std::optional<std::string>& image) {
        if (image && image->starts_with(own_images) && !has(images, *image)) {
            images.push_back(*image);
        }
    };
    add(config.settings.sandbox.image);
    for (const auto& [name, role] : config.roles) {
        add(role.sandbox.image);
    }
    for (const auto& [repo, options] : config.settings.repos) {
        add(options.sandbox.image);
    }
    return images;
}

} // namespace

Result<void> build_images(const Home& home, const ImageRequest& request) {
    return guarded([&] {
        const Config config = formats::load_config(home).value();
        const std::string& name = request.name;
        const Strings images = name.empty()
                                   ? own_images_in_use(config)
                                   : Strings{name.starts_with(own_images) ? name : own_images + name};
        if (images.empty()) {
            request.say("The settings and roles use no image that is built here.");
            return;
        }
        sandbox::build_images(home, config.settings,
                              {images, request.bootstrap, request.only_missing, request.say})
            .value();
    });
}

} // namespace loops::commands
