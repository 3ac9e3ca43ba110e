#pragma once

// The order in which a person should read a change, and what they can pass over.

#include "git/changes.h"

namespace loops::landing {

/// Why a file's lines are not shown unless they are asked for.
enum class Fold : std::uint8_t { none, generated, lockfile, binary };
constexpr auto enum_names(Fold) { return names("none", "generated", "lockfile", "binary"); }

struct ReviewedFile {
    git::Change change;
    Fold fold = Fold::none;
};

/// Source first, then tests, then prose, and then what folds. `attributes` is the text of the base's
/// .gitattributes, so that no agent can have its own files folded by it.
std::vector<ReviewedFile> in_review_order(std::vector<git::Change> changes, std::string_view attributes);

} // namespace loops::landing
