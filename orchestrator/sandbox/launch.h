#pragma once

// What the daemon and loops-guest tell each other, through files in the attempt's folder.

#include "base/files.h"
#include "model/limits.h"
#include "model/service.h"

#include <set>

namespace loops::sandbox {

/// The guest exits with this when it has failed itself, and not its command.
constexpr int guest_failure_code = 125;

// These logs are in run/.
constexpr const char* stdout_file = "stdout.log";
constexpr const char* stderr_file = "stderr.log";
constexpr const char* setup_file = "setup.log";

/// One attempt's folder on the host. A sandbox sees only the parts that `Places` names.
struct Folder {
    fs::path root;

    [[nodiscard]] fs::path workspace() const { return root / "workspace"; }
    [[nodiscard]] fs::path home() const { return root / "home"; }
    /// Read-only inside: context.json, prompt.md and in/.
    [[nodiscard]] fs::path task() const { return root / "task"; }
    /// Writable inside, as /task/out. It is not under `task()`, so no link can take its place.
    [[nodiscard]] fs::path out() const { return root / "out"; }
    [[nodiscard]] fs::path result() const { return out() / "result.json"; }
    /// Read-only inside: the launch file and the gateway's socket.
    [[nodiscard]] fs::path control() const { return root / "control"; }
    [[nodiscard]] fs::path gateway_socket() const { return control() / "gateway.sock"; }
    /// Written by the guest, and no more to be trusted than the agent is.
    [[nodiscard]] fs::path run() const { return root / "run"; }
    [[nodiscard]] fs::path stdout_log() const { return run() / stdout_file; }
    [[nodiscard]] fs::path stderr_log() const { return run() / stderr_file; }
    [[nodiscard]] fs::path setup_log() const { return run() / setup_file; }
};

/// Where a sandbox's programs find things. The initial values are those of a container.
struct Places {
    fs::path workspace = "/workspace";
    fs::path task = "/task";
    fs::path out = "/task/out";
    fs::path home = "/home/agent";
    fs::path agent = "/agent";
    fs::path objects = "/loops/objects";
    fs::path control = "/loops/control";
    fs::path run = "/loops/run";
    fs::path guest = "/loops/bin/loops-guest";

    [[nodiscard]] fs::path result() const { return out / "result.json"; }
};

/// What is read of a sandbox's files, besides out/ and run/. Where they are on another machine, only this is
/// fetched.
enum class Yield : std::uint8_t {
    reports,  // The workspace's XML files.
    work,     // The workspace, even if it is cut off.
    snapshot, // The workspace and the home.
};
constexpr auto enum_names(Yield) { return names("reports", "work", "snapshot"); }

enum class SetupFailure : std::uint8_t { ends_the_run, is_told_to_the_agent };

/// What the guest is to do.
struct Launch {
    std::string setup; // What it starts or exports lasts through the command.
    SetupFailure setup_failure = SetupFailure::ends_the_run;
    /// If given, `setup` has this long, and the command then has all of `limits.timeout`.
    std::optional<Duration> setup_timeout;
    Strings command;        // An agent's.
    std::string check;      // The script that runs if there is no `command`.
    Strings fetch_hosts;    // HOST or HOST/REPOSITORY. git is to fetch from these through the gateway.
    std::string stdin_file; // As seen inside; "" for an empty stdin.
    Variables env;          // The guest adds HOME, the base URLs and the proxy variables.
    Variables default_env;  // These give way to the image's too.
    Strings secrets;        // Values that the guest masks in the logs.
    Limits limits;          // The guest enforces timeout, idle, grace and log.
    Places places;
    std::vector<Service> services; // The guest is told only their names and ports.
    /// The agent asks its model for a last word after writing its result, and the grace should not cut that.
    bool winds_down = false;
    bool has_own_cgroup = false;
    /// JSON events on stdout that count as a result, as patterns for `event_matches`.
    std::vector<std::map<std::string, std::string>> final_events;
};

enum class Ending : std::uint8_t {
    exited,
    timeout,
    idle,
    lingered,        // Stopped a short while after it had written its result.
    setup_failed,    // The exit code is that of `setup`.
    not_started,     // The command could not be run at all; `detail` says why.
    signalled,       // The guest was told to stop, by the daemon, the engine or a shutdown.
    service_unready, // A service failed before all were ready, so nothing ran.
    service_ended,
};
constexpr auto enum_names(Ending) {
    return names("exited", "timeout", "idle", "lingered", "setup_failed", "not_started", "signalled",
                 "service_unready", "service_ended");
}

/// The last thing that the guest writes.
struct ExitRecord {
    Ending ending = Ending::exited;
    int exit_code = 0;
    std::string detail;
    Time finished_at;
    Duration setup_took{};
    Bytes peak_memory = 0;      // Zero if unknown.
    bool out_of_memory = false; // Some process was killed for it. Not every engine tells of that.
    /// The lowest that the workspace's disk was seen to have free. It may have room again by now.
    std::optional<Bytes> least_free;
    std::string service; // The one that failed. `detail` then says how.
};

/// Makes those of the folder's parts that are missing. Throws on failure.
void make_parts(const Folder& folder);

/// Makes the folder's parts, and writes the launch file last. Throws on failure.
void write_launch(const Folder& folder, const Launch& launch);

/// Whether `write_launch` has finished. Until then nothing has run in the folder.
bool has_launch(const Folder& folder);

/// Empty if the guest left none, or none that makes sense.
std::optional<ExitRecord> read_exit_record(const Folder& folder);

/// The files in the workspace that were empty when the guest ended. None if it was cut off.
std::set<std::string> read_empty_files(const Folder& folder);

/// The secrets that a sandbox was given. None if it has no launch file.
Strings launched_secrets(const Folder& folder);

} // namespace loops::sandbox
