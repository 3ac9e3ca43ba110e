#include "upkeep/images.h"

#include "formats/config_files.h"
#include "sandbox/images/image_build.h"

#include <set>

namespace loops::upkeep {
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
        for (const Service& service : options.services) {
            add(service.image);
        }
    }
    return images;
}

using Layers = std::vector<std::pair<std::string, std::string>>;

/// Each preset's layer, on each image that a job can get without naming one.
Layers layers_in_use(const Config& config) {
    std::set<Layers::value_type> layers;
    for (const auto& [name, role] : config.roles) {
        const Preset* preset = config.preset_of(&role);
        if (preset == nullptr || preset->layer.empty() || !has_containers(config.runtime_of(role))) {
            continue;
        }
        layers.emplace(config.limits_for({}, &role).image, preset->layer);
        for (const auto& [repo, options] : config.settings.repos) {
            layers.emplace(config.limits_for(options, &role).image, preset->layer);
        }
    }
    return {layers.begin(), layers.end()};
}

bool builds_for_cluster(const Config& config) {
    return config.settings.runtime == RuntimeKind::kubernetes ||
           std::ranges::any_of(config.roles, [](const auto& named) {
               return named.second.runtime == RuntimeKind::kubernetes;
           });
}

} // namespace

void build_images(const Home& home, const ImageRequest& request) {
    const Config config = formats::load_config(home).value();
    const std::string& name = request.name;
    const std::string named = name.starts_with(own_images) ? name : own_images + name;
    const Strings images = name.empty() ? own_images_in_use(config) : Strings{named};
    const Layers layers = name.empty() ? layers_in_use(config) : Layers{};
    if (images.empty() && layers.empty()) {
        request.say("The settings and roles use no image that is built here.");
        return;
    }
    home.make_folders(); // Its locks are in state/, which needs its own mode.
    sandbox::build_images(
        home, config.settings,
        {images, request.bootstrap, request.only_missing, request.say, layers, builds_for_cluster(config)});
}

} // namespace loops::upkeep
