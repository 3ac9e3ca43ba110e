#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace loops::git {

/// The lines from `begin` up to but not including `end`, counted from 0.
struct LineRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

struct Hunk {
    LineRange before;
    LineRange after;
};

/// Where two texts differ, in order and with no context. Changes with at most `gap` lines between them are
/// one hunk.
std::vector<Hunk> hunks(std::string_view before, std::string_view after, unsigned gap = 0);

} // namespace loops::git
