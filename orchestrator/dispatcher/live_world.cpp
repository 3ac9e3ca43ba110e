#include "dispatcher/live_world.h"

namespace loops::dispatcher {

LiveWorld::LiveWorld(const Home& home, const std::shared_ptr<const Config>& config,
                     std::function<void()> wake)
    : home_(home), wake_(std::move(wake)), gateway_(home, config, wake_), settings_(config->settings) {}

void LiveWorld::reconfigure(const std::shared_ptr<const Config>& config) {
    gateway_.reconfigure(config);
    const std::scoped_lock lock(mutex_);
    const Settings& next = config->settings;
    const bool has_other_engine =
        next.docker_host != settings_.docker_host || next.oci_runtime != settings_.oci_runtime;
    if (has_other_engine) {
        runtimes_.erase(RuntimeKind::docker);
    }
    if (has_other_engine || next.kubernetes != settings_.kubernetes) {
        runtimes_.erase(RuntimeKind::kubernetes);
    }
    settings_ = next;
}

void LiveWorld::run_aside(std::function<void()> work) {
    threads_.remove_if([](const Thread& entry) { return entry.ended.load(); });
    Thread& entry = threads_.emplace_back();
    entry.thread = std::jthread([this, &entry, work = std::move(work)] {
        work();
        wake();
        entry.ended = true;
    });
}

std::shared_ptr<sandbox::Runtime> LiveWorld::runtime(RuntimeKind kind) {
    const std::scoped_lock lock(mutex_);
    auto& runtime = runtimes_[kind];
    if (!runtime) {
        runtime = sandbox::make_runtime(kind, home_, settings_);
    }
    return runtime;
}

} // namespace loops::dispatcher
