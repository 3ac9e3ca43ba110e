#pragma once

#include "model/home.h"

namespace loops::sandbox {

/// What an image is built from: the home's images/NAME/, laid over the shipped files of that name.
class ImageContext {
public:
    /// Throws `bad_input` if neither has a Dockerfile.
    ImageContext(const Home& home, const std::string& name);

    [[nodiscard]] const std::string& dockerfile() const { return dockerfile_; }

    /// Changes whenever a file does.
    [[nodiscard]] std::string fingerprint() const;

    void write_tar(const fs::path& path) const;

private:
    struct Source {
        fs::path file; // Empty for a shipped one.
        std::string_view shipped;
    };

    std::map<std::string, Source> sources_;
    std::string dockerfile_;
};

} // namespace loops::sandbox
