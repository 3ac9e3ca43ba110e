#include "guest/verbs.h"

#include "guest/children.h"
#include "guest/listeners.h"
#include "guest/service_folder.h"
#include "sandbox/service_plan.h"

#include <fmt/core.h>
#include <set>
#include <thread>
#include <unistd.h>

namespace loops::guest {
namespace {

/// An image may name ports that it never opens. A server that has opened no new one for this long is up.
constexpr Duration time_to_settle = 5s;

class ServiceKeeper {
public:
    explicit ServiceKeeper(sandbox::ServicePlan plan) : plan_(std::move(plan)) {}

    /// Outlives the service, because the shared folder lasts only while some container has it mounted.
    void run() {
        if (const auto kept = guarded([&] { see_through(); }); !kept) {
            folder_.put(Mark::failure, kept.error().message());
            children_.end_all(2s, [&] { relay(10ms); });
        }
        while (!children_.told_to_stop()) {
            relay(1h);
        }
        folder_.put(Mark::stopped);
        children_.end_all(2s, [&] { relay(10ms); });
    }

private:
    using Mark = ServiceFolder::Mark;

    /// Throws the end of a sentence about the service.
    void see_through() {
        const auto is_up = [](const std::string& name) { return ServiceFolder(name).has(Mark::ready); };
        while (!std::ranges::all_of(plan_.depends_on, is_up)) {
            if (relay(20ms); children_.told_to_stop()) {
                return;
            }
        }
        reach_peers();
        const auto started = guarded([&] {
            children_.start(plan_.command, own_environment(), ".",
                            {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
        });
        if (!started) {
            throw Error("did not start: " + started.error().message());
        }
        const SteadyTime deadline = (last_change_ = steady_time()) + plan_.timeout;
        while (!children_.told_to_stop() && !has_finished()) {
            // The ports are offered after the check is seen to have passed, so none that it used is missing.
            const bool has_passed = folder_.has(Mark::passed);
            offer_ports();
            reach_peers();
            if (!is_ready_ && !plan_.runs_once && serves(has_passed)) {
                folder_.put(Mark::ready);
                is_ready_ = true;
            }
            if (!is_ready_ && steady_time() > deadline) {
                throw Error(
                    fmt::format("was not ready after {}: {}", duration_text(plan_.timeout), what_lacks()));
            }
            relay(is_ready_ ? 1s : 50ms);
        }
    }

    /// True if it has done its work and exited. Throws if it has exited otherwise.
    bool has_finished() {
        const std::optional<int> code = children_.exit_code();
        if (!code) {
            return false;
        }
        const bool was_to_serve =
            !plan_.runs_once && (!plan_.check.empty() || !plan_.ports.empty() || !offered_.empty());
        if (*code != 0 || was_to_serve) {
            throw Error(fmt::format("exited with code {}{}", *code, is_ready_ ? "" : " before it was ready"));
        }
        folder_.put(Mark::ready);
        return true;
    }

    /// A stock image may first run a server for its own set-up, on a unix socket or on 127.0.0.1 alone. That
    /// one would pass a check.
    bool serves(bool has_passed) {
        const bool has_settled = steady_time() - last_change_ >= time_to_settle;
        if (!plan_.check.empty()) {
            if (plan_.ports.empty() || !open_to_all_.empty() || (has_settled && !offered_.empty())) {
                begin_checking();
            }
            return has_passed;
        }
        const auto is_open = [&](int port) { return open_to_all_.contains(port); };
        return open_to_all_.empty() ? plan_.ports.empty() && has_settled
                                    : std::ranges::all_of(plan_.ports, is_open) || has_settled;
    }

    [[nodiscard]] std::string what_lacks() const {
        if (plan_.runs_once) {
            return "it had not exited";
        }
        if (!is_checking_) {
            return offered_.empty() ? "it opened no port" : "it listens only on its own loopback";
        }
        const std::string said = folder_.text(Mark::said);
        return "its check " + (said.empty() ? "never ended" : said);
    }

    /// In a process of its own, since a check may need the connections that this one carries.
    void begin_checking() {
        if (std::exchange(is_checking_, true) || fork() != 0) {
            return;
        }
        (void)guarded([&] {
            while (true) {
                const SteadyTime began = steady_time();
                const auto run = run_command({.argv = plan_.check, .timeout = 30s, .output_limit = kib});
                if (run && run->succeeded()) {
                    return folder_.put(Mark::passed);
                }
                const std::string output = run ? single_spaced(run->out + ' ' + run->err) : "";
                folder_.put(Mark::said, run ? fmt::format("exited with code {}{}{}", run->exit_code,
                                                          output.empty() ? "" : ": ", output)
                                            : "could not be run: " + run.error().message());
                std::this_thread::sleep_for(100ms + std::min<Duration>(steady_time() - began, 2s));
            }
        });
        _exit(0);
    }

    /// In a pod it sees every container's ports. Those of the sandbox's supervisor are all on loopback.
    [[nodiscard]] bool is_own(const TcpAddress& address) const {
        if (!plan_.neighbours_ports) {
            return !reached_.contains(address);
        }
        return has(plan_.ports, address.port) ||
               (!address.ip.starts_with("127.") && !has(*plan_.neighbours_ports, address.port) &&
                plan_.ports.empty());
    }

    void offer_ports() {
        for (const TcpAddress& address : listeners()) {
            if (!is_own(address)) {
                continue;
            }
            if (offered_.insert(address.port).second) {
                // A server at :: takes IPv4 too, as it has to in any container.
                const bool is_wildcard = one_of(address.ip, "0.0.0.0", "::");
                forwarder_.carry(folder_.socket(address.port),
                                 TcpAddress{is_wildcard ? "127.0.0.1" : address.ip, address.port});
                last_change_ = steady_time();
            }
            if (!one_of(address.ip, "127.0.0.1", "::1") && open_to_all_.insert(address.port).second) {
                last_change_ = steady_time();
            }
        }
    }

    /// To listen for a peer's port would keep this service from opening the same one. So while its own ports
    /// are unknown, it reaches only the peers that it depends on.
    void reach_peers() {
        for (std::size_t index = 0; index < plan_.names.size() && !plan_.neighbours_ports; ++index) {
            const std::string& name = plan_.names[index];
            if (name == plan_.name || (!is_ready_ && plan_.ports.empty() && !has(plan_.depends_on, name))) {
                continue;
            }
            const ServiceFolder peer(name);
            for (const int port : peer.ports()) {
                const TcpAddress address{sandbox::service_address(index), port};
                if (!has(plan_.ports, port) && reached_.insert(address).second) {
                    forwarder_.carry(address, peer.socket(port));
                }
            }
        }
    }

    void relay(Duration longest) {
        forwarder_.run({children_.signals()}, longest);
        children_.attend();
    }

    const sandbox::ServicePlan plan_;
    const ServiceFolder folder_{plan_.name};
    const Fd alive_ = folder_.claim();
    Children children_;
    Forwarder forwarder_;
    std::set<int> offered_;
    std::set<int> open_to_all_; // Those of them that are not for its own loopback alone.
    std::set<TcpAddress> reached_;
    SteadyTime last_change_;
    bool is_checking_ = false;
    bool is_ready_ = false;
};

} // namespace

void keep_service(const std::string& plan) { ServiceKeeper(sandbox::read_plan(plan)).run(); }

} // namespace loops::guest
