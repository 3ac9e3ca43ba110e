#pragma once

#include "sandbox/docker/container.h"

namespace loops::sandbox {

/// The containers of one attempt's services. Every call is safe to repeat, and throws on failure.
class ServiceContainers {
public:
    ServiceContainers(Engine& engine, const Home& home, AttemptId attempt)
        : engine_(engine), home_(home), attempt_(std::move(attempt)) {}

    /// Unless the sandbox's folder `was_filled`, one that exists already is made anew.
    void create(const Sandbox& sandbox, const ContainerSetup& setup, bool was_filled,
                const std::stop_token& stop);

    /// Starts those that have never run. It does not wait for them to be ready.
    void start(const Sandbox& sandbox);

    /// Ends one, and gives what it left.
    ServiceEnd end(const std::string& name);

    /// What those that run have written, in their volumes too.
    Bytes disk_used(const Strings& names);

    /// For an attempt with no services, this costs one quick call.
    void remove();

private:
    [[nodiscard]] std::string name_of(const std::string& service) const;
    [[nodiscard]] std::string path(const std::string& service) const;
    void copy_files(const Sandbox& sandbox, const std::string& service);
    std::string output_of(const std::string& service, const Strings& command);

    Engine& engine_;
    const Home& home_;
    AttemptId attempt_;
};

} // namespace loops::sandbox
