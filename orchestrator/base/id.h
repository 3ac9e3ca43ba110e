#pragma once

#include <filesystem>
#include <string>

namespace loops::inline base {

/// A name of one kind of thing. It reads as any string does, but text, or an id of another kind, does not
/// become one unasked. An empty one means "none".
template <typename Kind> struct Id : std::string {
    Id() = default;
    Id(const char* literal) : std::string(literal) {}
    explicit Id(std::string text) : std::string(std::move(text)) {}
};

template <typename One, typename Other>
    requires(!std::is_same_v<One, Other>)
bool operator==(const Id<One>&, const Id<Other>&) = delete;

template <typename Kind>
std::filesystem::path operator/(const std::filesystem::path& folder, const Id<Kind>& id) {
    return folder / id.c_str();
}

} // namespace loops::inline base
