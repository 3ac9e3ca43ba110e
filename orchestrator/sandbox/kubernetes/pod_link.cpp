#include "sandbox/kubernetes/pod_link.h"

#include "base/json.h"
#include "sandbox/kubernetes/pod_document.h"
#include "sandbox/kubernetes/pod_status.h"
#include "sandbox/reboots.h"
#include "sandbox/visits.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

constexpr Duration news_interval = 1s;
constexpr Duration status_interval = 30s; // For a sandbox whose end the relay has missed.
constexpr Duration longest_stop = 30s;
constexpr int exit_by_kill = 137;

bool has_visitor(const Folder& folder) {
    std::error_code gone;
    return std::ranges::any_of(fs::directory_iterator(folder.control(), gone), [](const fs::path& entry) {
        return entry.filename().string().starts_with(visit_prefix);
    });
}

/// With no exit code of the cluster's own, a check must not be believed to have passed.
Observation lost_pod(const std::string& reason) {
    return {.presence = Presence::ended, .exit_code = exit_by_kill, .detail = reason};
}

} // namespace

PodLink::PodLink(PodApi& api, std::string pod, Sandbox sandbox, Cluster settings)
    : api_(api), pod_(std::move(pod)), sandbox_(std::move(sandbox)), settings_(std::move(settings)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Observation PodLink::observe() {
    const std::scoped_lock lock(mutex_);
    if (trouble_ && !end_) {
        throw Error(*trouble_);
    }
    return end_.value_or(Observation{Presence::live});
}

Bytes PodLink::disk_used() {
    const std::scoped_lock lock(mutex_);
    return disk_used_;
}

void PodLink::watch(std::function<void()> on_end) {
    std::unique_lock lock(mutex_);
    if (end_) {
        lock.unlock();
        on_end();
    } else if (!on_end_) {
        on_end_ = std::move(on_end);
    }
}

void PodLink::stop() {
    std::unique_lock lock(mutex_);
    is_to_stop_ = true;
    changed_.notify_all();
    const auto is_over = [&] { return end_ || trouble_; };
    if (!changed_.wait_for(lock, longest_stop, is_over) && !is_finishing_) {
        lock.unlock();
        api_.remove(pod_);
        lock.lock();
    }
    changed_.wait(lock, is_over);
    if (!end_) {
        throw Error(*trouble_);
    }
}

void PodLink::note(std::optional<Error> trouble) {
    const std::scoped_lock lock(mutex_);
    trouble_ = std::move(trouble);
    changed_.notify_all();
}

void PodLink::run(const std::stop_token& stop) {
    std::optional<Observation> end;
    while (!end) {
        auto followed = guarded([&] { return follow(stop); });
        if (stop.stop_requested()) {
            return;
        }
        end = followed ? std::move(*followed) : look_for_loss(followed.error(), stop);
        const Duration failing = steady_time() - failing_since_.value_or(steady_time() - 10s);
        if (!end && !sleep_unless_stopped(std::clamp<Duration>(failing / 4, 50ms, 2s), stop)) {
            return;
        }
    }
    std::unique_lock lock(mutex_);
    end_ = std::move(end);
    changed_.notify_all();
    if (const auto tell = std::exchange(on_end_, {})) {
        lock.unlock();
        tell();
    }
}

Observation PodLink::follow(const std::stop_token& stop) {
    const Folder& folder = sandbox_.folder;
    PodSession session(api_, pod_, folder, stop);
    session.tell(PodRequest::go);
    failing_since_.reset();
    if (has_crossed_reboot(folder)) {
        session.fetch(courier_, PodRequest::checkpoint, sandbox_, true);
        note_boot(folder);
    }
    const SteadyTime began = steady_time();
    SteadyTime checkpoint_at = began + settings_.checkpoint;
    SteadyTime status_at = began + status_interval;
    for (bool has_told = false; !stop.stop_requested();) {
        session.send(courier_, live_parts(folder));
        const bool is_due = sandbox_.yield == Yield::work && steady_time() >= checkpoint_at;
        const auto standing =
            session.fetch(courier_, is_due ? PodRequest::checkpoint : PodRequest::news, sandbox_, false);
        checkpoint_at = is_due ? steady_time() + settings_.checkpoint : checkpoint_at;
        if (standing.has_ended || steady_time() >= status_at) {
            status_at = steady_time() + status_interval;
            // A kubelet reports nothing more of a pod that it is deleting, until all of its containers have
            // ended.
            const Json pod = api_.find(pod_, stop);
            if (end_of(pod, sandbox_container) || (standing.has_ended && !disruption_of(pod).empty())) {
                is_finishing_ = true;
                session.fetch(courier_, PodRequest::finish, sandbox_, false);
                return ending_of(pod);
            }
        }
        std::unique_lock lock(mutex_);
        trouble_.reset();
        disk_used_ = standing.disk_used;
        // A short run, a person who waits and a sandbox that is ending are all looked at more often.
        const bool is_awaited = standing.has_ended || has_told || has_visitor(folder);
        const Duration pause =
            std::clamp<Duration>(is_awaited ? 200ms : (steady_time() - began) / 4, 50ms, news_interval);
        if (changed_.wait_for(lock, stop, pause, [&] { return is_to_stop_ && !has_told; })) {
            lock.unlock();
            session.tell(PodRequest::stop);
            has_told = true;
        }
    }
    throw Error("the link was stopped", ErrorKind::unavailable);
}

std::optional<Observation> PodLink::look_for_loss(const Error& failure, const std::stop_token& stop) {
    const auto pod = guarded([&] { return api_.find(pod_, stop); });
    if (const std::string loss = pod ? loss_of(*pod) : ""; !loss.empty()) {
        return lost_pod(loss);
    }
    // Neither the time that the API server is away nor a fault on this side is held against the node.
    if (!pod || !failure.can_pass()) {
        failing_since_.reset();
        note(pod ? failure : pod.error());
        return std::nullopt;
    }
    note(std::nullopt);
    failing_since_ = failing_since_.value_or(steady_time());
    if (steady_time() - *failing_since_ < settings_.node_timeout) {
        return std::nullopt;
    }
    return lost_pod(fmt::format("its node {} has not answered for {} ({})",
                                text_member(member(*pod, "spec"), "nodeName"),
                                duration_text(settings_.node_timeout), failure.message()));
}

Observation PodLink::ending_of(const Json& pod) {
    Observation ending = lost_pod(disruption_of(pod));
    const Json& annotations = member(member(pod, "metadata"), "annotations");
    ending.image = text_member(annotations, images_annotation);
    if (const auto end = end_of(pod, sandbox_container)) {
        ending.exit_code = end->exit_code;
        // The kernel kills the whole container at its cap, and the kubelet does not always learn why. Nothing
        // else kills this container and leaves the relay.
        ending.out_of_memory =
            end->out_of_memory ||
            (end->exit_code == exit_by_kill && ending.detail.empty() && !read_exit_record(sandbox_.folder));
    }
    const Json services = parse_json(text_member(annotations, services_annotation)).value_or({});
    for (std::size_t index = 0; index < services.size(); ++index) {
        const std::string container = service_container(index);
        ending.services.push_back(
            {.name = text_member(services[index], "name"),
             .out_of_memory = end_of(pod, container).value_or(ContainerEnd{}).out_of_memory,
             .memory = services[index].at("memory").get<Bytes>(),
             .log = api_.log(pod_, container)});
    }
    return ending;
}

} // namespace loops::sandbox
