#pragma once

#include "base/files.h"
#include "base/text.h"

#include <map>
#include <optional>

// A by-product is what `setup`, or the built-in agent's own run of `verify`, wrote in the workspace. It
// is not the agent's work. The guest keeps a record of them in run/, which is on the disk before such a
// command starts, so it holds however the sandbox ends.
namespace loops::sandbox {

/// By path, text that changes whenever that file does: its kind, size and time.
using Stamps = std::map<std::string, std::string>;

/// Stamps every file outside the top .git. Returns once any further write would change a stamp.
Stamps stamps_of(const fs::path& workspace);

/// What a path held before a by-product replaced it.
struct Original {
    enum class Kind : std::uint8_t { checked_out, absent, copied, unknown };

    Kind kind = Kind::checked_out;
    fs::path copy; // Of the agent's file, for `copied`.
};

/// The paths that the agent has changed, and whether each is worth a copy.
using OwnFiles = std::map<std::string, bool>;

/// Until `end_by_products`, every change in the workspace is a by-product. `stamps` are its present ones.
void begin_by_products(const fs::path& run, const fs::path& workspace, const Stamps& stamps,
                       const OwnFiles& own = {});
void end_by_products(const fs::path& run, const fs::path& workspace);

/// Whether this file of run/ belongs to the record, which is true only of the workspace of the same moment.
bool records_by_products(std::string_view name);

/// The by-products that nothing has changed since. The record is the sandbox's word, so its paths are
/// only ever compared, and each copy is a plain name in `run`.
std::map<std::string, Original> read_by_products(const fs::path& run, const fs::path& workspace);

} // namespace loops::sandbox
