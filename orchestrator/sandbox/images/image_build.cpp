#include "sandbox/images/image_build.h"

#include "sandbox/images/dockerfile.h"
#include "sandbox/images/image_names.h"
#include "sandbox/images/images.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

/// `made` has each image with its layer, or with "".
void push_built_images(Images& images, const std::vector<std::pair<std::string, std::string>>& made,
                       const std::string& registry, const Say& say) {
    if (registry.empty()) {
        throw bad_input("the images are built, but a cluster's nodes can only pull them from a registry. Set "
                        "`kubernetes.registry` to one that this machine can push to");
    }
    Strings lines;
    for (const auto& [name, layer] : made) {
        if (const Image image = images.ready_for_sandbox(name, layer); is_own(image.name)) {
            const std::string target = pushed_name(registry, image.name, image.id);
            images.push(image, target);
            lines.push_back(
                fmt::format("Pushed {}{} as {}", name, layer.empty() ? "" : " with " + layer, target));
        }
    }
    // The names come last, where the engine's progress does not bury them.
    if (say) {
        std::ranges::for_each(lines, say);
    }
}

} // namespace

void build_images(const Home& home, const Settings& settings, const ImageBuild& build) {
    Engine engine(settings.docker_host);
    engine.negotiate();
    Images images(engine, home, build.say);
    Strings names = build.images.empty() ? Strings{settings.sandbox.image} : build.images;
    // The others are built from the base, so it is renewed first.
    std::ranges::stable_partition(names, [](const std::string& name) { return name == base_image; });
    if (build.bootstrap) {
        images.bootstrap(build.only_missing || !has(names, base_image));
    }
    std::vector<std::pair<std::string, std::string>> made;
    for (const std::string& name : names) {
        check_image_name(name);
        if (is_own(name) && name != settings.sandbox.image &&
            build_argument(ImageContext(home, context_name(name)).dockerfile(), "BASE")) {
            images.ready(settings.sandbox.image, context_name(name));
            made.emplace_back(settings.sandbox.image, context_name(name));
            continue;
        }
        if (build.only_missing || !is_own(name) || (build.bootstrap && name == base_image)) {
            images.ready(name);
        } else {
            images.renew(name);
        }
        made.emplace_back(name, "");
    }
    for (const auto& [image, layer] : build.layers) {
        if (pushed_from(image) != layer) {
            images.ready_for_sandbox(image, layer);
            made.emplace_back(image, layer);
        }
    }
    if (build.push) {
        push_built_images(images, made, settings.kubernetes.registry, build.say);
    }
}

} // namespace loops::sandbox
