#include "sandbox/images/image_build.h"

#include "sandbox/images/dockerfile.h"
#include "sandbox/images/image_names.h"
#include "sandbox/images/images.h"

namespace loops::sandbox {

void build_images(const Home& home, const Settings& settings, const ImageBuild& build) {
    Engine engine(settings.docker_host);
    engine.negotiate();
    Images images(engine, home, build.say);
    Strings names = build.images.empty() ? Strings{settings.sandbox.image} : build.images;
    // The others are built from the base, so it is renewed first.
    std::ranges::stable_partition(names, [](const std::string& name) { return name == base_image; });
    if (build.bootstrap) {
        images.bootstrap(build.only_missing || !has(names, base_image));
        std::erase(names, base_image);
    }
    for (const std::string& name : names) {
        check_image_name(name);
        if (is_own(name) && name != settings.sandbox.image &&
            build_argument(ImageContext(home, context_name(name)).dockerfile(), "BASE")) {
            images.ready(settings.sandbox.image, context_name(name));
        } else if (build.only_missing || !is_own(name)) {
            images.ready(name);
        } else {
            images.renew(name);
        }
    }
    for (const auto& [image, layer] : build.layers) {
        images.ready_for_sandbox(image, layer);
    }
}

} // namespace loops::sandbox
