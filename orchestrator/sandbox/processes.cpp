#include "sandbox/processes.h"

#include "base/files.h"
#include "base/text.h"

#include <map>

namespace loops::sandbox {
namespace {

// Places in /proc/PID/stat, counted from after the name, which may hold anything.
constexpr std::size_t state_field = 0;
constexpr std::size_t parent_field = 1;
constexpr std::size_t start_field = 19;

Strings stat_fields(const std::string& pid) {
    const auto text = read_file("/proc/" + pid + "/stat");
    const auto name_end = text ? text->rfind(") ") : std::string::npos;
    return name_end == std::string::npos ? Strings() : split(text->substr(name_end + 2), ' ');
}

} // namespace

const std::string& this_boot() {
    static const std::string boot(trim(read_file("/proc/sys/kernel/random/boot_id").value()));
    return boot;
}

std::string process_identity(pid_t pid) {
    const Strings fields = stat_fields(std::to_string(pid));
    if (fields.size() <= start_field || fields[state_field] == "Z") {
        return {};
    }
    return join({std::to_string(pid), fields[start_field], this_boot()}, " ");
}

std::vector<pid_t> descendants_of(pid_t ancestor) {
    std::map<pid_t, std::vector<pid_t>> children;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
        const std::string name = entry.path().filename();
        if (name.find_first_not_of("0123456789") != std::string::npos) {
            continue;
        }
        if (const Strings fields = stat_fields(name); fields.size() > parent_field) {
            children[std::stoi(fields[parent_field])].push_back(std::stoi(name));
        }
    }
    std::vector<pid_t> found = std::exchange(children[ancestor], {});
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::vector<pid_t> next = std::exchange(children[found[i]], {});
        found.insert(found.end(), next.begin(), next.end());
    }
    return found;
}

} // namespace loops::sandbox
