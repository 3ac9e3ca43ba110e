#pragma once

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

} // namespace loops::sandbox
