#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loops::sandbox {

/// Begins the names of the images that are built from a home's images/, and never pulled.
constexpr std::string_view own_prefix = "agent-loops/";
constexpr const char* base_image = "agent-loops/base";

inline bool is_own(const std::string& image) { return image.starts_with(own_prefix); }

/// "base", for "agent-loops/base:latest".
std::string context_name(const std::string& image);

/// Throws `bad_input` unless the name is safe in a URL and as a path.
void check_image_name(const std::string& name);

/// The registry that the name begins with, or "".
std::string host_of_image(const std::string& name);

/// Whether it is "sha256:" or "sha512:", and as many hex digits as that needs.
bool is_digest(std::string_view text);

constexpr const char* hub_host = "registry-1.docker.io";

/// An image's name as its registry knows it, with Docker Hub's short forms spelled out.
struct ImageReference {
    std::string host;
    std::string repository;
    std::string tag;
    std::string digest; // "" unless the name has one.

    [[nodiscard]] const std::string& version() const { return digest.empty() ? tag : digest; }
    bool operator==(const ImageReference&) const = default;
};

/// Throws `bad_input`.
ImageReference parse_reference(const std::string& name);

/// "REGISTRY/agent-loops:base-ID", for "agent-loops/base". The id makes it the name of one content for ever.
/// All share one repository, because some registries allow no deeper path, or want each one made by hand.
std::string pushed_name(const std::string& registry, const std::string& image, const std::string& id);

/// "base" for that name. Empty for a name that `pushed_name` does not give.
std::optional<std::string> pushed_from(const std::string& name);

} // namespace loops::sandbox
