#pragma once

#include "trial/candidates.h"
#include "trial/trial_check.h"

namespace loops::trial {

struct Drafted {
    Usd spent = 0;
    std::string note; // Why no draft passed, or "".
};

/// Runs the base with a draft by `model`.
using TryDraft = std::function<Result<TrialReport>(const Candidate& draft, const std::string& model)>;

/// Has the settings' model read the repository and draft entries, until one passes with tests that are
/// counted, or its tries or the request's budget are used up. Its calls count in the real home's spend.
Drafted draft_entry(const Trial& trial, const TrialReport& failed, const TryDraft& try_draft);

} // namespace loops::trial
