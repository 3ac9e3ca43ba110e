#pragma once

#include "base/files.h"
#include "base/text.h"

#include <stop_token>

namespace loops::sandbox {

/// Lines for sources.list with the distribution's own archives, and nobody else's.
/// `targets` has a line "ORIGIN|URI|SUITE|COMPONENT" for each of apt's package indexes.
Strings distribution_sources(std::string_view targets);

/// Packs a root file system with `packages`, from this machine's apt sources. Throws on failure.
void bootstrap_root(const Strings& packages, const fs::path& tar, const std::stop_token& stop);

} // namespace loops::sandbox
