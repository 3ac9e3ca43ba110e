#include "trial/toolbox.h"

#include "base/ids.h"
#include "checks/paths.h"
#include "model/limits.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

struct Toolchain {
    std::string image;     // Without a tag.
    std::string usual_tag; // "" where the default image has the toolchain.
    Strings packages;
};

Toolchain toolchain_of(Language language) {
    using enum Language;
    switch (language) {
    case rust: return {"rust", "1", {"cargo", "build-essential"}};
    case go: return {"golang", "1", {"golang-go", "build-essential"}};
    case maven: return {"maven", "3", {"maven", "default-jdk-headless"}};
    case java: return {"eclipse-temurin", "21", {"default-jdk-headless"}};
    case ruby: return {"ruby", "3", {"ruby-dev", "bundler", "build-essential"}};
    case php: return {"composer", "2", {"composer", "php-xml", "php-mbstring"}};
    case bun: return {"oven/bun", "1", {}};
    case node: return {"node", "22", {"nodejs", "npm"}};
    case python: return {"python", "", {"python3-venv"}};
    case native: break;
    }
    return {};
}

ImagePlan with_packages(const std::string& parent, const std::set<std::string>& packages,
                        std::string_view project) {
    if (packages.empty()) {
        return {parent};
    }
    // A workflow names Ubuntu's packages, and Debian lacks a few of them.
    const std::string dockerfile = fmt::format(R"(FROM {}
USER root
ARG PACKAGES="{}"
RUN apt-get update \
    && apt-cache pkgnames > /tmp/known \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        $(printf '%s\n' $PACKAGES | grep -Fxf - /tmp/known) \
    && rm -rf /var/lib/apt/lists/* /tmp/known
)",
                                               parent.empty() ? Limits{}.image : parent,
                                               join(Strings(packages.begin(), packages.end()), " "));
    Strings words = checks::words_in_name(head(project, 40));
    words.push_back(stable_hash(dockerfile).substr(0, 6));
    return {"agent-loops/" + join(words, "-"), dockerfile};
}

/// With those of each language that the image `parent` lacks. The default image has Python.
ImagePlan on_parent(const std::string& parent, std::set<Language> lacking, const Toolbox& tools,
                    std::string_view project) {
    std::set<std::string> packages = tools.packages;
    if (parent.empty()) {
        lacking.erase(Language::python);
    } else if (parent.starts_with("python:")) {
        packages.erase("build-essential");
        packages.erase("python3-dev");
    }
    for (const Language language : lacking) {
        const Strings more = toolchain_of(language).packages;
        packages.insert(more.begin(), more.end());
    }
    return with_packages(parent, packages, project);
}

} // namespace

ImagePlan plan_image(const Toolbox& tools, std::string_view project) {
    if (!tools.image.empty() || tools.languages.empty()) {
        return with_packages(tools.image, tools.packages, project);
    }
    const Language first = *tools.languages.begin();
    const Toolchain toolchain = toolchain_of(first);
    const std::string tag = tools.versions.contains(first) ? tools.versions.at(first) : toolchain.usual_tag;
    std::set<Language> others = tools.languages;
    others.erase(first);
    return on_parent(tag.empty() ? "" : toolchain.image + ':' + tag, others, tools, project);
}

ImagePlan plan_debian_image(const Toolbox& tools, std::string_view project) {
    return on_parent("", tools.languages, tools, project);
}

} // namespace loops::trial
