#pragma once

// The attempts' folders in state/attempts/, for those who have no Assignment.

#include "model/home.h"
#include "sandbox/launch.h"

namespace loops::attempts {

inline sandbox::Folder folder_of(const Home& home, const AttemptId& id) { return {home.attempts() / id}; }

/// Those that have a folder.
std::vector<AttemptId> attempts_on_disk(const Home& home);

/// If its files could not be committed, moves them to state/unstored/.
void keep_unstored_files(const Home& home, const Attempt& attempt);
void remove_folder(const Home& home, const AttemptId& id);

/// Has this process mask what the attempt's sandbox was given, which the settings may no longer name.
void remember_secrets_of(const Home& home, const Attempt& attempt);

} // namespace loops::attempts
