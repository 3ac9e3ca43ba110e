#include "guest/service_folder.h"

#include "base/lock.h"
#include "sandbox/service_plan.h"

#include <sys/file.h>

namespace loops::guest {

ServiceFolder::ServiceFolder(const std::string& name) : path_(fs::path(sandbox::services_place) / name) {}

fs::path ServiceFolder::file(Mark mark) const {
    constexpr auto files = names("alive", "passed", "said", "ready", "failure", "stopped");
    return path_ / files.at(static_cast<std::size_t>(mark));
}

Fd ServiceFolder::claim() const {
    if (!fs::create_directory(path_)) {
        throw Error("this service has run before");
    }
    // The file gets its name only once it is locked, or the service would look dead for a moment.
    const fs::path draft = path_ / "starting";
    Fd lock = lock_file(draft);
    fs::permissions(draft, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
    fs::rename(draft, file(Mark::alive));
    return lock;
}

bool ServiceFolder::is_deserted() const {
    const auto lock = open_regular(file(Mark::alive), Links::refuse);
    return lock && flock(lock->get(), LOCK_SH | LOCK_NB) == 0;
}

void ServiceFolder::put(Mark mark, std::string_view text) const { write_file(file(mark), text); }

bool ServiceFolder::has(Mark mark) const {
    std::error_code unreadable;
    return fs::exists(file(mark), unreadable);
}

std::string ServiceFolder::text(Mark mark) const { return read_tail(file(mark), 4 * kib); }

fs::path ServiceFolder::socket(int port) const { return path_ / std::to_string(port); }

std::vector<int> ServiceFolder::ports() const {
    std::vector<int> found;
    std::error_code not_yet;
    for (const fs::path& entry : fs::directory_iterator(path_, not_yet)) {
        if (const long port = std::strtol(entry.filename().c_str(), nullptr, 10); port > 0 && port <= 65535) {
            found.push_back(static_cast<int>(port));
        }
    }
    return found;
}

} // namespace loops::guest
