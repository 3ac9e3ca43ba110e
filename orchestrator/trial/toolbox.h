#pragma once

// From the tools that a project needs to an image that has them.

#include "trial/survey/hints.h"

namespace loops::trial {

struct Toolbox {
    std::set<Language> languages;
    Versions versions;
    std::set<std::string> packages; // Debian's.
    std::string image;              // One that the repository names, and that has its languages. Or "".
};

struct ImagePlan {
    std::string name;       // "" where the default one will do.
    std::string dockerfile; // Unless it is "", the image is built from this, in `folder()`.

    /// In images/.
    [[nodiscard]] std::string folder() const { return name.substr(name.find('/') + 1); }
    bool operator==(const ImagePlan&) const = default;
};

/// The official image of its first language, with Debian's packages for the rest. An image that is to be
/// built is named after `project` and its Dockerfile, so that a changed one is never taken for built.
ImagePlan plan_image(const Toolbox& tools, std::string_view project);

/// The same from Debian's packages alone, for when that image cannot be had.
ImagePlan plan_debian_image(const Toolbox& tools, std::string_view project);

} // namespace loops::trial
