#pragma once

// Nothing that a sandbox writes is synced, since that would slow every run. After a power cut any part of it
// may be missing, so a result may be there without the work that it speaks of.

#include "sandbox/launch.h"

namespace loops::sandbox {

/// Records the present boot in a folder that is being filled.
void note_boot(const Folder& folder);

/// Whether the machine has been restarted since the folder was filled.
bool has_crossed_reboot(const Folder& folder);

} // namespace loops::sandbox
