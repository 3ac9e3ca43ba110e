#pragma once

// The steps of `loops init`. Each saves an answer once it has passed its test, and leaves out what the home
// already has. So a run that was stopped needs no record of how far it got.

#include "cli/guide/dialogue.h"
#include "model/home.h"

namespace loops::cli {

void guide_to_model(Dialogue& dialogue, const Home& home);

/// Gives the repository once it has an entry with a `verify`, else "". A relative path starts from `folder`.
std::string guide_to_repository(Dialogue& dialogue, const Home& home, const fs::path& folder);

/// Asks for a token if the server wants one. Throws unless this user may then push to `repo`.
void guide_to_push_access(Dialogue& dialogue, const Home& home, const std::string& repo);
void guide_to_pull_requests(Dialogue& dialogue, const Home& home, const std::string& repo);

void guide_to_notices(Dialogue& dialogue, const Home& home);

/// Gives the job that it queued, or that an earlier run queued under the same title. Else "".
JobId guide_to_job(Dialogue& dialogue, const Home& home, const std::string& repo);

} // namespace loops::cli
