#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace loops::inline base {

/// A file of the source tree that is built into the program (see cmake/shipped.cmake).
struct ShippedFile {
    std::string_view path; // As in a home: "roles/backend.yaml".
    std::string_view content;
};

std::span<const ShippedFile> shipped_files();

inline std::optional<std::string_view> shipped_file(std::string_view path) {
    for (const ShippedFile& file : shipped_files()) {
        if (file.path == path) {
            return file.content;
        }
    }
    return std::nullopt;
}

} // namespace loops::inline base
