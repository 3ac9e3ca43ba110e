#include "base/json.h"
#include "sandbox/docker/container.h"
#include "sandbox/docker/services.h"
#include "sandbox/images/images.h"
#include "sandbox/reboots.h"
#include "sandbox/runtime.h"
#include "sandbox/watchers.h"

#include <fmt/core.h>
#include <thread>

namespace loops::sandbox {
namespace {

Strings service_names_of(const Json& container) {
    const std::string names = text_member(member(member(container, "Config"), "Labels"), services_label);
    return names.empty() ? Strings{} : split(names, ',');
}

/// Whether a sandbox has left no trace of its guest.
bool is_untouched(const Folder& folder) {
    std::error_code unreadable;
    return fs::is_empty(folder.run(), unreadable);
}

class DockerRuntime final : public Runtime {
public:
    DockerRuntime(const Home& home, const Settings& settings)
        : home_(home), oci_runtime_(settings.oci_runtime), engine_(settings.docker_host) {}

    [[nodiscard]] Places places(const Sandbox& /*sandbox*/) const override { return {}; }
    Shortcomings shortcomings() override { return shortcomings_of(traits()); }

    void probe() override {
        engine_.negotiate();
        guest_program();
        EngineTraits fresh = read_traits(engine_, oci_runtime_);
        engine_path(fresh, home_.root);
        const std::scoped_lock lock(mutex_);
        traits_ = std::move(fresh);
    }

    std::string image_id(const std::string& name) override {
        return Images(engine_, home_, {}).id_for_sandbox(name);
    }

    Result<void> start(const Sandbox& sandbox, const std::stop_token& stop) override {
        return fill_and_start(sandbox, [] { return Result<void>(); }, stop);
    }

    Result<void> fill_and_start(const Sandbox& sandbox, const std::function<Result<void>()>& fill,
                                const std::stop_token& stop) override {
        const bool was_filled = has_launch(sandbox.folder);
        Result<bool> is_unstarted = false;
        // The engine reads nothing in the folder until the start.
        // Unlike a future, the thread is told to stop on leaving, so a failed fill waits for no image.
        std::jthread creating([&](const std::stop_token& own) {
            is_unstarted = guarded([&] {
                if (has_started(sandbox.folder)) {
                    return false;
                }
                const ContainerSetup made_with = setup();
                if (!create(sandbox, made_with, was_filled, own)) {
                    return false;
                }
                services(sandbox.attempt).create(sandbox, made_with, was_filled, own);
                return true;
            });
        });
        const std::stop_callback passed_on(stop, [&] { creating.request_stop(); });
        if (Result<void> filled = fill(); !filled) {
            return filled;
        }
        creating.join();
        return guarded([&] {
            if (!is_unstarted.value()) {
                return;
            }
            services(sandbox.attempt).start(sandbox);
            hand_over(sandbox.folder, RuntimeKind::docker);
            const HttpReply reply = engine_.send({.method = "POST", .url = path(sandbox.attempt) + "/start"});
            if (!reply.ok() && reply.status != http_not_modified) {
                throw Error("Docker cannot start the sandbox: " + refusal_of(reply));
            }
        });
    }

    Observation observe(const Sandbox& sandbox) override {
        // It cannot be running, and Podman can no longer inspect one whose layer a power cut has damaged.
        if (has_crossed_reboot(sandbox.folder)) {
            mend_modes(sandbox.folder);
            return Observation{};
        }
        const Json container = inspect(sandbox.attempt);
        const Json& state = member(container, "State");
        if (one_of(status_of(container), "", "created")) {
            return Observation{};
        }
        const bool out_of_memory = member(state, "OOMKilled") == true;
        if (member(state, "Running") == true) {
            return Observation{.presence = Presence::live, .out_of_memory = out_of_memory};
        }
        mend_modes(sandbox.folder);
        Observation observed{Presence::ended, state.at("ExitCode").get<int>(), out_of_memory,
                             text_member(container, "Image")};
        // A reboot or a kill gives a higher code, and may have taken the guest's mark with it.
        if (const int code = observed.exit_code.value_or(0);
            code > 0 && code < 128 && is_untouched(sandbox.folder)) {
            observed.never_began = true;
            observed.detail = fmt::format("its container exited with code {} before anything ran in it; "
                                          "`loops doctor` looks for the cause",
                                          code);
        }
        for (const std::string& service : service_names_of(container)) {
            observed.services.push_back(services(sandbox.attempt).end(service));
            observed.image += ' ' + observed.services.back().image;
        }
        return observed;
    }

    Result<Bytes> disk_used(const Sandbox& sandbox) override {
        return guarded([&] { return disk_usage(sandbox.folder.root) + layer_size(sandbox.attempt); });
    }

    void watch(const Sandbox& sandbox, std::function<void()> on_end) override {
        const auto wait = [this, url = path(sandbox.attempt) + "/wait"](const std::stop_token& stop) {
            engine_.send({.method = "POST", .url = url, .timeout = 0s, .stop = stop});
        };
        watchers_.add(sandbox.attempt, wait, std::move(on_end));
    }

    void stop(const Sandbox& sandbox) override {
        const HttpReply reply = engine_.send({.method = "POST", .url = path(sandbox.attempt) + "/stop?t=6"});
        if (!reply.ok() && !one_of(reply.status, http_not_modified, http_not_found)) {
            throw Error("Docker cannot stop the sandbox: " + refusal_of(reply), ErrorKind::unavailable);
        }
        mend_modes(sandbox.folder);
    }

    void remove(const AttemptId& attempt) override {
        remove_container(engine_, path(attempt));
        services(attempt).remove();
        const std::scoped_lock lock(mutex_);
        layers_.erase(attempt);
    }

    std::vector<AttemptId> list() override {
        const std::string filter = label_filter({{home_label, home_.id()}});
        const Json containers = document_of(engine_.send({.url = "/containers/json?all=1&" + filter}));
        const Json volumes = member(document_of(engine_.send({.url = "/volumes?" + filter})), "Volumes");
        std::set<AttemptId> attempts;
        for (const Json* listed : {&containers, &volumes}) {
            for (const Json& each : *listed) {
                attempts.emplace(text_member(member(each, "Labels"), attempt_label));
            }
        }
        return {attempts.begin(), attempts.end()};
    }

private:
    using Steady = std::chrono::steady_clock;
    struct Layer {
        Bytes size = 0;
        Steady::time_point measured;
    };

    [[nodiscard]] std::string name(const AttemptId& attempt) const {
        return url_encode(container_name(home_.id(), attempt));
    }
    [[nodiscard]] std::string path(const AttemptId& attempt) const { return "/containers/" + name(attempt); }

    EngineTraits traits() {
        std::unique_lock lock(mutex_);
        while (!traits_) {
            lock.unlock();
            probe();
            lock.lock();
        }
        return *traits_;
    }

    ContainerSetup setup() {
        const EngineTraits known = traits();
        // The installed program cannot be given a label, and an engine cannot see into the daemon's image.
        const bool needs_copy = known.has_selinux || known.own_mounts;
        return {home_.id(), known, oci_runtime_, needs_copy ? guest_in(home_) : guest_program()};
    }

    Json inspect(const AttemptId& attempt, const std::string& query = "") {
        return inspect_container(engine_, path(attempt), query);
    }

    ServiceContainers services(const AttemptId& attempt) { return {engine_, home_, attempt}; }

    /// With its services. Some storage drivers walk the whole image to answer, so the engine is asked less
    /// often the longer it takes.
    Bytes layer_size(const AttemptId& attempt) {
        const auto asked = Steady::now();
        std::unique_lock lock(mutex_);
        const Layer known = layers_.try_emplace(attempt, Layer{.measured = asked}).first->second;
        if (asked < known.measured + layer_pause_) {
            return known.size;
        }
        lock.unlock();
        const Bytes of_services = services(attempt).disk_used(service_names_of(inspect(attempt)));
        const Layer layer{of_services + layer_size_of(inspect(attempt, "?size=1")), Steady::now()};
        lock.lock();
        layer_pause_ = std::min<Steady::duration>(30 * (layer.measured - asked), 1min);
        layers_[attempt] = layer;
        return layer.size;
    }

    /// Whether the container, new or adopted, has yet to be started.
    bool create(const Sandbox& sandbox, const ContainerSetup& setup, bool was_filled,
                const std::stop_token& stop) {
        const Image image =
            Images(engine_, home_, {}, stop).ready_for_sandbox(sandbox.limits.image, sandbox.layer);
        const std::string document =
            container_document(sandbox, setup, image.name,
                               lay_out(sandbox, identity_on(setup.traits).user, setup.guest, image.volumes));
        HttpReply reply = create_container(engine_, setup.traits, name(sandbox.attempt), document, stop);
        // A container that was made for an unfinished fill may have the image, caps and mounts of other
        // settings. One that cannot be inspected was damaged by a power cut.
        if (reply.status == http_conflict && !was_filled &&
            guarded([&] { return status_of(inspect(sandbox.attempt)); }).value_or("created") == "created") {
            remove(sandbox.attempt);
            reply = create_container(engine_, setup.traits, name(sandbox.attempt), document, stop);
        }
        if (reply.status == http_conflict) {
            const std::string status = status_of(inspect(sandbox.attempt));
            if (status.empty()) {
                throw Error("Docker is still creating the sandbox", ErrorKind::unavailable);
            }
            return status == "created";
        }
        if (!reply.ok()) {
            throw Error(fmt::format("Docker refuses a sandbox with image {}, cpus {} and memory {}: {}",
                                    image.name, sandbox.limits.cpus, size_text(sandbox.limits.memory),
                                    refusal_of(reply)),
                        reply.status < 500 ? ErrorKind::bad_input : ErrorKind::failed);
        }
        return true;
    }

    Home home_;
    std::string oci_runtime_;
    Engine engine_;
    std::mutex mutex_;
    std::optional<EngineTraits> traits_;
    std::map<AttemptId, Layer> layers_;
    Steady::duration layer_pause_ = 10s; // Until it is known how long the engine takes.
    Watchers watchers_;
};

} // namespace

std::unique_ptr<Runtime> make_docker_runtime(const Home& home, const Settings& settings) {
    return std::make_unique<DockerRuntime>(home, settings);
}

} // namespace loops::sandbox
