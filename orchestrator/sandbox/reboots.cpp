#include "sandbox/reboots.h"

#include "sandbox/processes.h"

namespace loops::sandbox {
namespace {

fs::path boot_file(const Folder& folder) { return folder.root / "boot"; }

} // namespace

void note_boot(const Folder& folder) { write_file(boot_file(folder), this_boot()); }

bool has_crossed_reboot(const Folder& folder) {
    // A power cut may have emptied this file too, which gives the same answer.
    const auto boot = read_file(boot_file(folder));
    return boot && *boot != this_boot();
}

} // namespace loops::sandbox
