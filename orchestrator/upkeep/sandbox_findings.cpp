#include "upkeep/sandbox_findings.h"

#include "attempts/inside_look.h"
#include "trial/trial_home.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::upkeep {
namespace {

struct SeenCap {
    sandbox::Promise promise;
    const char* key;
    std::optional<double> seen;
    double wanted;
    std::string words;
};

} // namespace

sandbox::Inside inspect_sandbox(RuntimeKind kind, const Home& home, const Settings& settings,
                                const Limits& limits) {
    Settings own = settings;
    own.runtime = kind;
    const trial::TrialHome place(home, own);
    return attempts::inspect_sandbox(*sandbox::make_runtime(kind, place.home(), own), place.home(), limits);
}

Findings sandbox_findings(const sandbox::Inside& inside, RuntimeKind kind, const Limits& limits,
                          const sandbox::Shortcomings& known) {
    using sandbox::Promise;
    Findings found;
    Strings holding;
    const auto is_promised = [&](Promise promise) {
        return std::ranges::none_of(known, [&](const auto& each) { return has(each.broken, promise); });
    };
    const auto require = [&](bool holds, const std::string& well, const std::string& ill, const char* mend) {
        if (holds) {
            holding.push_back(well);
        } else {
            found.push_back(
                {Severity::critical, "sandbox", fmt::format("on {}, {}", name_of(kind), ill), mend});
        }
    };
    require(inside.can_write, "a workspace", "a sandbox cannot write its workspace", "see docs/engines.md");
    require(inside.reaches_gateway, "the gateway", "a sandbox cannot use the gateway's socket",
            "SELinux and gVisor must each be told to allow it; see docs/engines.md");
    if (is_promised(Promise::isolation)) {
        const bool is_plain = !inside.is_root || !is_promised(Promise::not_root);
        require(is_plain && !inside.has_capabilities && !inside.can_gain_privileges, "no privileges",
                "a sandbox is root, or has privileges, or can gain them", "undo whatever adds them");
        require(inside.way_out.empty(), "a closed network",
                "a sandbox's network is open: it has " + one_line(inside.way_out), "see docs/engines.md");
    }
    for (const SeenCap& cap :
         {SeenCap{Promise::memory, "memory", inside.memory, static_cast<double>(limits.memory),
                  size_text(limits.memory) + " of memory"},
          SeenCap{Promise::cpus, "cpus", inside.cpus, limits.cpus, fmt::format("{} CPU", limits.cpus)},
          SeenCap{Promise::pids, "pids", inside.pids, static_cast<double>(limits.pids),
                  fmt::format("{} processes", limits.pids)}}) {
        if (!is_promised(cap.promise)) {
            continue;
        }
        if (cap.seen) {
            // The kernel rounds each of them.
            require(std::abs(*cap.seen / cap.wanted - 1) < 0.02, cap.words,
                    fmt::format("sandbox.{} is accepted and not enforced", cap.key), "see docs/engines.md");
        } else {
            found.push_back({Severity::warning, "sandbox",
                             fmt::format("a sandbox does not show whether sandbox.{} holds", cap.key),
                             "gVisor and Kata hide it; with any other runtime, see docs/engines.md"});
        }
    }
    if (worst_of(found) != Severity::critical) {
        found.push_back({Severity::ok, "sandbox",
                         fmt::format("one ran on {}, with {}", name_of(kind), join(holding, ", "))});
    }
    return found;
}

} // namespace loops::upkeep
