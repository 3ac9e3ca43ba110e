#pragma once

namespace loops::cli {

/// The commit that this program was built from, or "unknown" (see cmake/commit.cmake).
const char* built_commit();

} // namespace loops::cli
