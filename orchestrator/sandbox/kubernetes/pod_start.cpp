#include "sandbox/kubernetes/pod_start.h"

#include "base/json.h"
#include "sandbox/docker/service_container.h"
#include "sandbox/kubernetes/pod_status.h"
#include "sandbox/kubernetes/session.h"
#include "sandbox/transfer/parcel.h"

#include <fmt/core.h>
#include <poll.h>

namespace loops::sandbox {
namespace {

constexpr Duration longest_pull = 20min;

/// The script is all that a pod needs of its image. `head` ends by itself, where `cat` would need stdin
/// closed.
void send_guest(PodApi& api, const std::string& pod, const Sandbox& sandbox, const std::stop_token& stop) {
    const fs::path program = guest_program();
    const Fd file = open_regular(program).value();
    const std::string script =
        fmt::format(R"(rm -f {0}/guest.*; copy={0}/guest.$$; )"
                    R"(head -c {1} > $copy && chmod 555 $copy && $copy prepare-pod {2} "$0" && echo ok)",
                    pod_root, fs::file_size(program), checksum_of_file(program));
    const auto wire = api.exec(pod, prepare_container, {"/bin/sh", "-c", script, pod_layout(sandbox)}, stop);
    std::string unsent;
    for (SteadyTime moved_at = steady_time(); wire->receive().empty();) {
        if (unsent.empty()) {
            unsent = read_up_to(file.get(), parcel_piece);
            moved_at = unsent.empty() ? moved_at : steady_time();
        }
        const bool has_more = !unsent.empty();
        pollfd wait{wire->fd(),
                    static_cast<std::int16_t>(wire->send(unsent) || has_more ? POLLIN | POLLOUT : POLLIN), 0};
        poll(&wait, 1, 200);
        if (stop.stop_requested() || steady_time() - moved_at > 1min) {
            throw Error("the stream to the pod has stalled", ErrorKind::unavailable);
        }
    }
}

void send_files(PodApi& api, const std::string& pod, const Sandbox& sandbox, Courier& courier,
                const std::stop_token& stop) {
    const Folder& folder = sandbox.folder;
    Parts parts = live_parts(folder);
    parts.insert(parts.end(), {{"workspace", folder.workspace()},
                               {"home", folder.home()},
                               {"services", folder.root / "services", Part::Writing::in_place}});
    if (!sandbox.agent_dir.empty()) {
        parts.push_back({"agent", sandbox.agent_dir});
    }
    PodSession session(api, pod, folder, stop);
    const ClockReading clocks = session.send(courier, {});
    require_clocks_in_step(clocks);
    const SteadyTime caught_up_at = steady_time() + wait_for_node(clocks);
    session.send(courier, parts);
    // git may move objects into a pack while they are being read. The second round brings that pack.
    for (int round = 0; round < 2 && !sandbox.objects.empty(); ++round) {
        session.send(courier, {{"objects", sandbox.objects}});
    }
    if (!sleep_unless_stopped(caught_up_at - steady_time(), stop)) {
        throw Error("its start was stopped", ErrorKind::unavailable);
    }
}

void write_for_all(const fs::path& path, std::string_view content, bool is_executable) {
    write_file(path, content);
    fs::permissions(path, static_cast<fs::perms>(is_executable ? 0755 : 0644));
    fs::permissions(path.parent_path(), static_cast<fs::perms>(0755)); // A service has a user of its own.
}

} // namespace

void create_pod(PodApi& api, const Sandbox& sandbox, PodPlan plan) {
    std::optional<std::string> refusal;
    for (const Closing closing : {Closing::by_itself, Closing::by_policy}) {
        plan.closing = closing;
        refusal = api.create(pod_document(sandbox, plan));
        if (!refusal) {
            return;
        }
        // The server has no code for this. Room comes as other pods end.
        if (contains(*refusal, "exceeded quota")) {
            throw Error("the namespace has no room for its pod: " + *refusal, ErrorKind::unavailable);
        }
    }
    throw Error("Kubernetes refuses its pod: " + *refusal);
}

void write_service_files(const Sandbox& sandbox, const std::vector<ClusterImage>& images) {
    std::vector<ServicePlan> plans;
    std::map<int, std::string> owners;
    for (std::size_t index = 0; const Service& service : sandbox.services) {
        plans.push_back(plan_for(service, sandbox.services, parse_json(images.at(index++).config).value()));
        for (const int port : service.runs_once ? std::vector<int>{} : plans.back().ports) {
            if (const std::string& owner = owners.try_emplace(port, service.name).first->second;
                owner != service.name) {
                throw bad_input(
                    fmt::format("the services {} and {} both use port {}, and a pod has only one network; "
                                "give one of them another port",
                                owner, service.name, port));
            }
        }
    }
    for (std::size_t index = 0; const Service& service : sandbox.services) {
        ServicePlan& plan = plans[index++];
        std::ranges::transform(owners, std::back_inserter(plan.neighbours_ports.emplace()),
                               [](const auto& entry) { return entry.first; });
        write_for_all(sandbox.folder.root / "services" / service.name / pod_service_file,
                      json_text({{"plan", plan_text(plan)}, {"env", service.env}}), false);
    }
    for (const auto& [service, files] : sandbox.service_files) {
        for (std::size_t at = 0; const ServiceFile& file : files) {
            write_for_all(sandbox.folder.root / service_file_path(service, at++), file.content,
                          file.is_executable);
        }
    }
}

void fill_pod(PodApi& api, const std::string& pod, const Sandbox& sandbox, Patience patience,
              const std::stop_token& stop) {
    using enum PodProgress::Stage;
    const auto give_up = [&](const std::string& reason, ErrorKind kind) {
        api.remove(pod);
        return Error(reason, kind);
    };
    const SteadyTime began = steady_time();
    Courier courier(sandbox.folder.root / "parcels");
    std::optional<SteadyTime> failing_since;
    SteadyTime last_sign = began;
    bool has_guest = false;
    do {
        const auto [stage, reason] = progress_of(api.find(pod, stop));
        if (one_of(stage, unfit, lost)) {
            throw give_up(reason, stage == lost ? ErrorKind::unavailable : ErrorKind::failed);
        }
        if (stage == unplaced && steady_time() - began > patience.for_a_node) {
            throw Error(reason, ErrorKind::unavailable); // The pod keeps its place in the scheduler's queue.
        }
        // The scheduler goes on using a dead node for a while, and the cluster takes minutes to evict the
        // pod.
        last_sign = stage == unclaimed ? last_sign : steady_time();
        if (steady_time() - last_sign > patience.for_a_stream) {
            throw give_up(reason, ErrorKind::unavailable);
        }
        if (steady_time() - began > longest_pull && stage != running) {
            throw give_up("its pod has not begun after " + duration_text(longest_pull), ErrorKind::failed);
        }
        if (stage != running && (stage != wants_guest || has_guest)) {
            failing_since.reset();
            continue;
        }
        const Bytes arrived = courier.arrived();
        const auto sent = guarded([&] {
            stage == running ? send_files(api, pod, sandbox, courier, stop)
                             : send_guest(api, pod, sandbox, stop);
        });
        if (sent && stage == running) {
            return;
        }
        has_guest = has_guest || sent;
        if (!sent && !stop.stop_requested()) {
            // A large parcel may need many streams, which is fine as long as each takes it further.
            failing_since =
                courier.arrived() > arrived ? steady_time() : failing_since.value_or(steady_time());
            if (!sent.error().can_pass() || steady_time() - *failing_since > patience.for_a_stream) {
                throw give_up("its pod cannot be given its files: " + sent.error().message(),
                              ErrorKind::failed);
            }
        }
    } while (sleep_unless_stopped(std::clamp<Duration>((steady_time() - began) / 10, 100ms, 1s), stop));
    throw Error("its start was stopped", ErrorKind::unavailable);
}

} // namespace loops::sandbox
