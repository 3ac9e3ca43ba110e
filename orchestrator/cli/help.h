#pragma once

#include "cli/verbs.h"

namespace loops::cli {

/// "loops logs ID [options]".
std::string usage_of(const Verb& verb);

/// "-m, --message TEXT".
std::string term_of(const Parameter& parameter);

std::string help_of(const Verb& verb);
std::string general_help();

} // namespace loops::cli
