#include "sandbox/kubernetes/pod_link.h"

#include "base/json.h"
#include "base/lock.h"
#include "sandbox/kubernetes/pod_document.h"
#include "sandbox/kubernetes/pod_status.h"
#include "sandbox/mounts.h"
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
    changed_.wait_for(lock, longest_stop, [&] { return end_ || trouble_; });
    if (!end_) {
        throw Error(trouble_.value_or(Error("its pod has yet to give up its files", ErrorKind::unavailable)));
    }
}

void PodLink::note(std::optional<Error> trouble) {
    const std::scoped_lock lock(mutex_);
    trouble_ = std::move(trouble);
    changed_.notify_all();
}

void PodLink::run(const std::stop_token& stop) {
    status_at_ = steady_time() + status_interval;
    Fd turn;
    std::optional<Observation> end;
    while (!end) {
        auto followed = guarded([&] {
            // After a change of settings, the runtime that was replaced may still have a link to this folder.
            if (!turn) {
                turn = lock_folder(sandbox_.folder.root, stop);
            }
            return follow(stop);
        });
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
    // The transfer that follows may be long, and an outage that is still reported would have it abandoned.
    if (const std::scoped_lock lock(mutex_); trouble_ && trouble_->can_pass()) {
        trouble_.reset();
    }
    if (has_crossed_reboot(folder)) {
        session.fetch(courier_, PodRequest::checkpoint, sandbox_, true);
        note_boot(folder);
    }
    const SteadyTime began = steady_time();
    while (!stop.stop_requested()) {
        session.send(courier_, live_parts(folder));
        const bool is_deaf = told_to_stop_at_ && steady_time() - *told_to_stop_at_ > longest_stop;
        const bool is_due = sandbox_.yield == Yield::work && (is_deaf || steady_time() >= checkpoint_at_);
        const auto standing =
            session.fetch(courier_, is_due ? PodRequest::checkpoint : PodRequest::news, sandbox_, false);
        checkpoint_at_ = is_due ? steady_time() + settings_.checkpoint : checkpoint_at_;
        if (standing.has_ended || steady_time() >= status_at_) {
            if (auto ending = finish(session, standing.has_ended, stop)) {
                return std::move(*ending);
            }
        }
        if (is_deaf && !standing.has_ended) {
            api_.remove(pod_);
            return lost_pod("it did not stop when it was told to");
        }
        std::unique_lock lock(mutex_);
        trouble_.reset();
        disk_used_ = standing.disk_used;
        // A short run, a person who waits and a sandbox that is ending are all looked at more often.
        const bool is_awaited = standing.has_ended || told_to_stop_at_ || has_visitor(folder);
        const Duration pause =
            std::clamp<Duration>(is_awaited ? 200ms : (steady_time() - began) / 4, 50ms, news_interval);
        if (changed_.wait_for(lock, stop, pause, [&] { return is_to_stop_ && !told_to_stop_at_; })) {
            lock.unlock();
            session.tell(PodRequest::stop);
            told_to_stop_at_ = steady_time();
        }
    }
    throw Error("the link was stopped", ErrorKind::unavailable);
}

std::optional<Observation> PodLink::finish(PodSession& session, bool seems_ended,
                                           const std::stop_token& stop) {
    const Json pod = api_.find(pod_, stop);
    // A kubelet reports nothing more of a pod that it is deleting, until all of its containers have ended.
    if (!end_of(pod, sandbox_container) && (!seems_ended || disruption_of(pod).empty())) {
        status_at_ = steady_time() + status_interval;
        return std::nullopt;
    }
    const ClockReading clocks = session.fetch(courier_, PodRequest::finish, sandbox_, false).clocks;
    if (sandbox_.yield == Yield::snapshot) {
        sleep_unless_stopped(wait_for_daemon(clocks), stop);
    }
    return ending_of(pod);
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
        if (end->exit_code == guest_failure_code && !has_started(sandbox_.folder)) {
            ending.never_began = true;
            ending.detail = end->message;
        }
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
