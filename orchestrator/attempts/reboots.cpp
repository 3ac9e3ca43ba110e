#include "attempts/reboots.h"

#include "sandbox/processes.h"

namespace loops::attempts {
namespace {

fs::path boot_file(const sandbox::Folder& folder) { return folder.root / "boot"; }

} // namespace

void note_boot(const sandbox::Folder& folder) { write_file(boot_file(folder), sandbox::this_boot()); }

bool has_crossed_reboot(const sandbox::Folder& folder) {
    // A power cut may have emptied this file too, which gives the same answer.
    const auto boot = read_file(boot_file(folder));
    return boot && *boot != sandbox::this_boot();
}

} // namespace loops::attempts
