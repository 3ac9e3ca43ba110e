#pragma once

// Trees that are broken on purpose, to see whether a check can still fail.

#include "landing/comparison.h"

namespace loops::landing {

/// One breakage, of the new tree and of the trees that show whether it is one that a check would notice.
struct Breakage {
    TreeId broken;
    std::vector<TreeId> controls;
    std::string file; // Set if only one assertion is false: the old file that has it.
};

/// Makes a few assertions false. Only those that the new tree still has are made false in the controls. The
/// trees still build, so this shows whether a failed assertion fails the check. Empty if none was found.
std::optional<Breakage> false_assertions(const git::Repository& repository, const Comparison& change,
                                         const std::vector<TreeId>& controls);

/// Each makes one old assertion false, among those that the change is likeliest to have taken out of the run.
std::vector<Breakage> single_assertions(const git::Repository& repository, const Comparison& change);

/// Empties each source file that is not part of the check.
std::optional<Breakage> emptied_code(const git::Repository& repository, const Comparison& change,
                                     const std::vector<TreeId>& controls);

} // namespace loops::landing
