#pragma once

// The little that is read from a Dockerfile before the engine gets it.

#include "base/text.h"

#include <optional>

namespace loops::sandbox {

/// The words after each use of an instruction, given in lower case.
std::vector<Strings> instructions(std::string_view dockerfile, std::string_view instruction);

/// The agent-loops/ images that a Dockerfile names. The engine would ask a registry for a missing one.
Strings own_parents(const std::string& dockerfile, bool is_layer);

/// The other images that its stages start from.
Strings other_parents(const std::string& dockerfile);

/// The first thing in it that the classic builder refuses, such as "RUN --mount".
std::optional<std::string> buildkit_feature(const std::string& dockerfile);

/// The words of `ARG NAME=...`, if the Dockerfile declares it.
std::optional<Strings> build_argument(const std::string& dockerfile, const std::string& name);

} // namespace loops::sandbox
