#pragma once

#include "formats/compose_file.h"

#include <set>

namespace loops::formats {

/// The variables of a compose file. Its calls throw a fault.
class ComposeVariables {
public:
    explicit ComposeVariables(const FileBeside& file_beside);

    /// With `$NAME`, `${NAME}`, `${NAME:-default}` and their like filled in, and `$$` as one sign.
    std::string filled(std::string_view text);

    [[nodiscard]] std::optional<std::string> value(const std::string& name) const;

    /// The variables in a file, or else in the example that stands for it in the repository.
    std::optional<Variables> env_file(const std::string& path);

    /// The names that were used with neither a value nor a default.
    [[nodiscard]] const std::set<std::string>& unset() const { return unset_; }

    /// Why the .env beside the file could not be read, or "".
    [[nodiscard]] const std::string& env_fault() const { return env_fault_; }

private:
    std::string expansion(std::string_view inside);

    const FileBeside& file_beside_;
    Variables values_;
    std::string env_fault_;
    std::set<std::string> unset_;
    int depth_ = 0;
};

} // namespace loops::formats
