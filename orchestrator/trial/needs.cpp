#include "trial/needs.h"

#include "policy/access/network.h"

namespace loops::trial {
namespace {

/// More is for the user to grant: three such sandboxes already pass what a small server has.
constexpr Bytes most_memory_tried = 4 * gib;
constexpr Bytes most_disk_tried = 20 * gib;

Bytes rounded_up(Bytes size, Bytes step) { return (size + step - 1) / step * step; }

} // namespace

Strings hosts_to_allow(const Strings& asked, const std::vector<Incident>& refusals, const Strings& allowed) {
    Strings needed = asked;
    std::erase_if(needed, [&](const std::string& entry) {
        const auto endpoint = policy::parse_endpoint(entry, 443);
        return !endpoint || policy::allows_host(allowed, *endpoint) ||
               std::ranges::find(refusals, entry, &Incident::subject) != refusals.end();
    });
    return needed;
}

LimitOverrides raised_caps(const TrialReport& run, const LimitOverrides& fixed) {
    Limits wanted = run.limits;
    if (run.ran_well()) {
        wanted.memory = rounded_up(run.peak_memory / 3 * 4, 256 * mib);
        // A snapshot may take half of the disk, and an agent runs the tests more than once.
        wanted.disk = rounded_up(run.peak_disk / 2 * 5, gib);
        wanted.timeout = std::chrono::ceil<std::chrono::minutes>(run.sandbox_time() * 3);
    } else if (run.met_memory_cap) {
        wanted.memory = std::min(run.limits.memory * 2, most_memory_tried);
    } else if (run.peak_disk > run.limits.disk) {
        wanted.disk = std::min(run.limits.disk * 2, most_disk_tried);
    }
    LimitOverrides raised;
    if (!fixed.memory && wanted.memory > run.limits.memory && (!run.ran_well() || run.is_near_memory_cap())) {
        raised.memory = wanted.memory;
    }
    if (!fixed.disk && wanted.disk > run.limits.disk && run.peak_disk > run.limits.disk / 5 * 2) {
        raised.disk = wanted.disk;
    }
    if (!fixed.timeout && wanted.timeout > run.limits.timeout && run.is_near_time_cap()) {
        raised.timeout = wanted.timeout;
    }
    return raised;
}

} // namespace loops::trial
