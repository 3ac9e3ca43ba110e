#pragma once

#include "model/home.h"
#include "model/settings.h"
#include "sandbox/launch.h"

#include <functional>
#include <memory>
#include <stop_token>

namespace loops::sandbox {

/// A file of the repository that a service is given.
struct ServiceFile {
    fs::path path; // In its container.
    std::string content;
    bool is_executable = false;
};

/// One sandbox. It is named after its attempt, so any daemon can find it again.
struct Sandbox {
    AttemptId attempt;
    std::string task; // The task's id, or the job's for a check of the job itself.
    Folder folder;
    Limits limits;
    std::string layer;  // images/NAME, built onto `limits.image` once; "" for none.
    fs::path objects;   // The mirror's objects, read-only inside.
    fs::path agent_dir; // A role's `dir`, read-only inside; or empty.

    Yield yield = Yield::snapshot;
    Strings nodes; // A role's, in place of `kubernetes.nodes`.

    // Only a start needs these, and only a runtime with containers can be given any.
    std::vector<Service> services;
    std::map<std::string, std::vector<ServiceFile>> service_files; // By the service's name.
};

/// What a service has left.
struct ServiceEnd {
    std::string name;
    bool out_of_memory = false; // Some process in it was killed for memory.
    Bytes memory = 0;           // Its cap.
    std::string log;            // Not masked.
    std::string image;          // Its id.
};

enum class Presence : std::uint8_t { absent, live, ended };

struct Observation {
    Presence presence = Presence::absent;
    std::optional<int> exit_code;     // The guest's, where the runtime knows it.
    bool out_of_memory = false;       // Some process in it was killed for memory.
    std::string image;                // Once it has ended: its image's id, and its services' after spaces.
    std::vector<ServiceEnd> services; // They end with it.
    bool never_began = false;         // Its guest ended before it had run anything.
    std::string detail;               // Why it never began, or was ended from outside, where that is known.
};

/// What a sandbox should be like.
enum class Promise : std::uint8_t { isolation, not_root, memory, cpus, pids };

struct Shortcoming {
    std::vector<Promise> broken;
    std::string text; // For the user, with the cure if there is one. "" if it does no harm.
};
using Shortcomings = std::vector<Shortcoming>;

Strings texts_of(const Shortcomings& shortcomings);

/// Runs the guest somewhere. Thread-safe. Every call is safe to repeat, and sandboxes outlive this
/// process. An `unavailable` error means that the state is unknown, never that the sandbox is gone.
class Runtime {
public:
    virtual ~Runtime() = default;

    [[nodiscard]] virtual Places places(const Sandbox& sandbox) const = 0;

    /// Whether it can start sandboxes at all. The error says how to mend that.
    virtual void probe() = 0;

    /// The id that an image's name stands for now. "" if it is missing, or if this runtime has no images.
    virtual std::string image_id(const std::string& /*name*/) { return ""; }

    /// Gets the image ready and starts the guest on a folder that has its launch file. Success if
    /// it was started before, even if it has ended since: it never runs twice (invariant 2).
    virtual Result<void> start(const Sandbox& sandbox, const std::stop_token& stop) = 0;

    /// `start`, on a folder whose parts `fill` has yet to fill. It must leave them in place, since a
    /// runtime may get the sandbox ready meanwhile. If it fails or throws, nothing starts.
    virtual Result<void> fill_and_start(const Sandbox& sandbox, const std::function<Result<void>()>& fill,
                                        const std::stop_token& stop);

    virtual Observation observe(const Sandbox& sandbox) = 0;

    /// The space that the sandbox has written, wherever it can write.
    virtual Result<Bytes> disk_used(const Sandbox& sandbox) = 0;

    /// Calls `on_end` from any thread, soon after the sandbox ends or the watch is lost. Only a
    /// hint. A second call while the first still watches does nothing.
    virtual void watch(const Sandbox& sandbox, std::function<void()> on_end) = 0;

    /// Returns once nothing runs in it.
    virtual void stop(const Sandbox& sandbox) = 0;

    /// Stops and forgets it. The folder is the caller's to remove.
    virtual void remove(const AttemptId& attempt) = 0;

    /// This home's sandboxes, live or ended.
    virtual std::vector<AttemptId> list() = 0;

    /// Where its sandboxes fall short. It may have to ask, and then fails as `probe` does.
    virtual Shortcomings shortcomings() = 0;
};

Bytes machine_memory();

/// Makes no connection until it is used.
std::unique_ptr<Runtime> make_runtime(RuntimeKind kind, const Home& home, const Settings& settings);
std::unique_ptr<Runtime> make_docker_runtime(const Home& home, const Settings& settings);
std::unique_ptr<Runtime> make_kubernetes_runtime(const Home& home, const Settings& settings);
/// For the kinds `local` and `host`.
std::unique_ptr<Runtime> make_process_runtime(RuntimeKind kind, const Home& home);

} // namespace loops::sandbox
