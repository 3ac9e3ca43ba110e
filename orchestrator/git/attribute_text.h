#pragma once

// The parts of git's attributes that libgit2 lacks, as functions of text.

#include <string>
#include <string_view>

namespace loops::git {

/// A .gitattributes file with each quoted pattern spelled so that it needs no quotes.
std::string with_unquoted_patterns(std::string_view attributes);

/// `content` with "$Id$" in place of each "$Id: ... $".
std::string with_bare_idents(std::string_view content);

} // namespace loops::git
