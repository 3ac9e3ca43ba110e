#pragma once

#include "model/home.h"
#include "model/settings.h"

#include <functional>

namespace loops::sandbox {

/// What `loops image build` asks for.
struct ImageBuild {
    Strings images;         // Full names, such as "agent-loops/base". With none, the settings' image.
    bool bootstrap = false; // Make the base from this machine's package sources, with no registry.
    bool only_missing = false;
    std::function<void(std::string_view)> say;               // Gets the progress, a line at a time.
    std::vector<std::pair<std::string, std::string>> layers; // Each an image, and a layer to build onto it.
    bool push = false;                                       // Also send them to `kubernetes.registry`.
};

void build_images(const Home& home, const Settings& settings, const ImageBuild& build);

} // namespace loops::sandbox
