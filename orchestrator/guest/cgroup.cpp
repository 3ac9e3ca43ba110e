#include "guest/cgroup.h"

#include "base/files.h"
#include "base/text.h"

namespace loops::guest {
namespace {

/// The words of the first of these files that there is.
Strings cgroup_words(const char* version_2, const char* version_1) {
    for (const char* name : {version_2, version_1}) {
        if (const auto text = read_file(fs::path("/sys/fs/cgroup") / name)) {
            return split(single_spaced(*text), ' ');
        }
    }
    return {};
}

/// For no cap, the kernel writes "max", -1, or a number that is larger than any machine.
std::optional<double> first_cap(const Strings& words) {
    if (words.empty()) {
        return std::nullopt;
    }
    const double cap = std::strtod(words[0].c_str(), nullptr);
    return cap > 0 && cap < 1e18 ? cap : 0;
}

} // namespace

std::optional<double> memory_cap() {
    return first_cap(cgroup_words("memory.max", "memory/memory.limit_in_bytes"));
}

std::optional<double> cpu_cap() {
    const auto quota = first_cap(cgroup_words("cpu.max", "cpu/cpu.cfs_quota_us"));
    const Strings period = cgroup_words("cpu.max", "cpu/cpu.cfs_period_us");
    return quota && !period.empty() ? std::optional(*quota / std::stod(period.back())) : std::nullopt;
}

std::optional<double> pids_cap() { return first_cap(cgroup_words("pids.max", "pids/pids.max")); }

int memory_kills() {
    const Strings words = cgroup_words("memory.events", "memory/memory.oom_control");
    const auto name = std::ranges::find(words, "oom_kill");
    return words.end() - name > 1 ? std::stoi(name[1]) : 0;
}

} // namespace loops::guest
