#pragma once

#include "model/home.h"

#include <functional>

namespace loops::upkeep {

struct ImageRequest {
    std::string name; // Of a folder in images/; "" for all that the settings and roles use.
    bool bootstrap = false;
    bool only_missing = false;
    std::function<void(std::string_view)> say; // Gets the progress, a line at a time.
};

void build_images(const Home& home, const ImageRequest& request);

} // namespace loops::upkeep
