#pragma once

#include "model/service.h"

#include <functional>

namespace loops::formats {

struct ComposeServices {
    /// Their values are final: a `${NAME}` that is left in one is text, and must never be filled in with a
    /// secret. The sources in `files` start from the compose file's folder.
    std::vector<Service> services;
    Strings notes; // What was left out, and why.
};

/// The text of a file, by its path from the compose file's folder. Empty if there is none.
using FileBeside = std::function<std::optional<std::string>(const std::string& path)>;

/// The services that `docker compose up` would start, but for the project's own app, from the file `name` and
/// its override. Variables come from the `.env` beside the file, or from its example, and never from this
/// process.
Result<ComposeServices> read_compose_file(const std::string& name, const FileBeside& file_beside);

} // namespace loops::formats
