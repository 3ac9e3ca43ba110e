#pragma once

// The JSON that `--json` prints. Users' scripts rely on these keys: add to them, and change none.

#include "base/json_fwd.h"
#include "intake/accept.h"
#include "store/transaction.h"
#include "trial/trial.h"
#include "upkeep/checkup.h"
#include "upkeep/gc.h"
#include "upkeep/homes.h"
#include "views/logs.h"
#include "views/views.h"

namespace loops::views {

Json document(const Status& status);
Json document(const Detail& detail);
Json document(const std::vector<Action>& actions);
Json document(const JobGate& gate, const report::Grounds& grounds);
Json document(const Attempt& attempt);
Json document(const report::TimeSpent& time);
Json document(const Cost& cost);
Json document(const Reply& reply);
Json document(const intake::CheckedSpec& checked);
Json document(const LogChunk& chunk);

Json document(const upkeep::Initialised& made);
Json document(const trial::TrialReport& report);
/// Those keys of an entry in `repos` that a trial can propose.
Json entry_document(const JobOptions& options);
Json document(const upkeep::Findings& findings);
Json document(const upkeep::Collected& collected);

/// The document with secrets masked in each of its texts.
Json masked_document(Json document);
/// An error's message as it may be sent to a client: it can quote a file of settings.
std::string sendable(std::string_view message);

} // namespace loops::views
