#include "commands/backup.h"

#include "base/ids.h"
#include "commands/desk.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::commands {

Result<void> back_up(const Home& home, const fs::path& file) {
    return guarded([&] {
        Desk desk(home);
        const fs::path target = fs::absolute(file);
        if (fs::exists(fs::symlink_status(target))) {
            throw bad_input(
                fmt::format("{} exists, and a backup overwrites nothing: name a new file", target.string()));
        }
        // Under another name until it is whole, so that a cut copy never passes for a backup.
        const fs::path draft = target.parent_path() / (".loops-backup-" + random_id());
        const Fd handle(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
        if (!handle) {
            throw system_failure("cannot write in " + target.parent_path().string());
        }
        const auto copied = guarded([&] {
            desk.board().database().copy_to(draft);
            if (fsync(handle.get()) != 0) {
                throw system_failure("cannot write " + target.string());
            }
            fs::rename(draft, target);
            sync_folder(target.parent_path());
        });
        fs::remove(draft);
        copied.value();
    });
}

} // namespace loops::commands
