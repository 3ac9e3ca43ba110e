#pragma once

// What a model is told when it drafts an entry, and how its draft is read.

#include "llm/chat.h"
#include "trial/candidates.h"
#include "trial/trial.h"

namespace loops::trial {

extern const char* const drafting_rules;

/// The tool with which it has a draft tried.
llm::ChatTool try_entry_tool();

/// From that tool's arguments. The error tells the model what to mend.
Result<Candidate> read_draft(const std::string& arguments);

/// What was run, and how that went.
std::string run_text(const TrialReport& run);

} // namespace loops::trial
