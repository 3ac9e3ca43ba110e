#include "guest/verbs.h"

#include "guest/capped_log.h"
#include "guest/cgroup.h"
#include "guest/children.h"
#include "guest/environment.h"
#include "guest/forwarder.h"
#include "guest/memory_gauge.h"
#include "guest/service_links.h"
#include "guest/visitors.h"
#include "guest/watchdog.h"
#include "sandbox/by_products.h"
#include "sandbox/guest_side.h"
#include "sandbox/transfer/pod_side.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace loops::guest {
namespace {

using sandbox::Ending, sandbox::ExitRecord;

constexpr int exit_not_started = 127;
constexpr int exit_killed = 137;

bool is_agent(const sandbox::Launch& launch) { return !launch.command.empty(); }

/// A power cut can empty a file that was never synced. This list tells those from the ones meant to be empty.
void list_empty_files(const sandbox::Places& places) {
    Strings paths;
    const std::size_t prefix = places.workspace.string().size() + 1;
    sandbox::walk_tree(places.workspace, [&](std::string_view path, const struct stat& status) {
        if (S_ISREG(status.st_mode) && status.st_size == 0) {
            paths.emplace_back(path.substr(prefix));
        }
    });
    sandbox::write_empty_files(places.run, paths);
}

class Supervisor {
public:
    explicit Supervisor(const sandbox::Launch& launch)
        : launch_(launch), places_(launch.places),
          env_(services_.unproxied(first_environment(launch, forwarder_.port()))),
          out_(places_.run / sandbox::stdout_file, launch.limits.log),
          err_(places_.run / sandbox::stderr_file, launch.limits.log) {}

    ExitRecord run() {
        const auto ending = guarded([&] {
            route_git_fetches(launch_, forwarder_.port());
            if (const auto cut_short = await_services()) {
                return *cut_short;
            }
            const Ending setup = trim(launch_.setup).empty() ? Ending::exited : run_setup();
            return setup == Ending::exited ? run_command() : setup;
        });
        children_.end_all(2s, [&] { pump(10ms); });
        for (CappedLog* log : logs()) {
            log->finish();
        }
        record_.ending = ending ? *ending : Ending::not_started;
        record_.exit_code = ending ? children_.exit_code().value_or(exit_killed) : exit_not_started;
        record_.detail = masked(ending ? record_.detail : ending.error().message());

        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        record_.peak_memory = std::max(memory_.peak(), static_cast<Bytes>(usage.ru_maxrss) * kib);
        record_.out_of_memory = launch_.has_own_cgroup && memory_kills() > 0;
        return record_;
    }

private:
    /// A pod cannot be sent a signal without being deleted.
    [[nodiscard]] bool is_told_to_stop() const {
        return children_.told_to_stop() || access((places_.control / sandbox::stop_file).c_str(), F_OK) == 0;
    }

    /// Each service has a time limit of its own, so the wait is not taken from that of the run.
    std::optional<Ending> await_services() {
        while (!services_.are_ready()) {
            pump(20ms);
            children_.attend();
            if (const auto ending = is_told_to_stop() ? Ending::signalled : look_at_services()) {
                return ending;
            }
            watchdog_.restart();
        }
        return std::nullopt;
    }

    std::optional<Ending> look_at_services() {
        next_look_ = steady_time() + 250ms;
        const auto trouble = services_.look();
        if (!trouble) {
            return std::nullopt;
        }
        record_.service = trouble->service;
        record_.detail = trouble->detail;
        return trouble->ending;
    }

    /// `exited` if the command is to run.
    Ending run_setup() {
        if (is_agent(launch_)) {
            sandbox::begin_by_products(places_.run, places_.workspace, sandbox::stamps_of(places_.workspace));
        }
        CappedLog& output = setup_log_.emplace(places_.run / sandbox::setup_file, launch_.limits.log);
        const int log = output.writer();
        children_.start(setup_command(launch_), env_, places_.workspace, {memory_file("").get(), log, log});
        const Ending ending = wait_for_child();
        record_.setup_took = watchdog_.elapsed();
        if (ending != Ending::exited) {
            return ending;
        }
        const int code = *children_.exit_code();
        if (code != 0 && launch_.setup_failure == sandbox::SetupFailure::ends_the_run) {
            return Ending::setup_failed;
        }
        output.drain();
        env_ = environment_after_setup(launch_, env_);
        if (code != 0) {
            tell_of_failed_setup(code);
        }
        if (is_agent(launch_)) {
            sandbox::end_by_products(places_.run, places_.workspace);
        }
        return Ending::exited;
    }

    void tell_of_failed_setup(int code) {
        const std::string log = places_.run / sandbox::setup_file;
        env_["LOOPS_SETUP_FAILED"] = std::to_string(code);
        env_["LOOPS_SETUP_LOG"] = log;
        // Prose ahead of a JSON document would spoil it.
        if (!launch_.stdin_file.ends_with(".json")) {
            note_ =
                fmt::format("Note: the project's setup command failed with exit code {}, perhaps because of "
                            "earlier changes to this tree. Its output is in {}, and ends:\n\n    {}\n\n",
                            code, log, join(last_lines(printable(read_tail(log, 4 * kib)), 40), "\n    "));
        }
    }

    Ending run_command() {
        const Fd input =
            memory_file(launch_.stdin_file.empty() ? "" : note_ + read_file(launch_.stdin_file).value());
        watchdog_.begin_command();
        env_["LOOPS_DEADLINE"] = iso_time(watchdog_.deadline());
        const Strings argv = is_agent(launch_) ? launch_.command : check_command(launch_.check);
        children_.start(argv, env_, places_.workspace, {input.get(), out_.writer(), err_.writer()});
        return wait_for_child();
    }

    Ending wait_for_child() {
        watchdog_.note_life();
        while (true) {
            pump(100ms);
            children_.attend();
            memory_.sample();
            visitors_.admit(places_.control, env_, places_.workspace);
            if (is_told_to_stop()) {
                return Ending::signalled;
            }
            // A command that fails may well do so because a service has just died.
            const std::optional<int> code = children_.exit_code();
            if (const auto ending =
                    (code ? *code != 0 : steady_time() >= next_look_) ? look_at_services() : std::nullopt) {
                return *ending;
            }
            if (code) {
                return Ending::exited;
            }
            if (const auto reached = watchdog_.check()) {
                return *reached;
            }
        }
    }

    std::vector<CappedLog*> logs() {
        return setup_log_ ? std::vector{&out_, &err_, &*setup_log_} : std::vector{&out_, &err_};
    }

    void pump(Duration longest) {
        std::vector<int> readers{children_.signals()};
        for (const CappedLog* log : logs()) {
            readers.push_back(log->reader());
        }
        bool alive = forwarder_.run(readers, longest);
        note_free_space();
        for (CappedLog* log : logs()) {
            // A server that setup left running may chatter beside an agent that hangs.
            const bool counts = !watchdog_.in_command() || log == &out_ || log == &err_;
            alive = (log->drain() && counts) || alive;
        }
        if (alive) {
            watchdog_.note_life();
        }
    }

    void note_free_space() {
        struct statvfs disk{};
        if (statvfs(places_.workspace.c_str(), &disk) == 0 && disk.f_blocks > 0) {
            const bool out_of_inodes = disk.f_files > 0 && disk.f_favail == 0;
            const Bytes room = out_of_inodes ? 0 : disk.f_bavail * disk.f_frsize;
            record_.least_free = std::min(room, record_.least_free.value_or(room));
        }
    }

    const sandbox::Launch& launch_;
    const sandbox::Places& places_;
    Children children_;
    Visitors visitors_;
    MemoryGauge memory_;
    Forwarder forwarder_{sandbox::Folder{}.gateway_socket().filename()};
    ServiceLinks services_{launch_.services, forwarder_};
    SteadyTime next_look_;
    Environment env_;
    CappedLog out_;
    CappedLog err_;
    std::optional<CappedLog> setup_log_;

    std::string note_; // Goes ahead of the command's stdin.
    Watchdog watchdog_{launch_};
    ExitRecord record_;
};

/// Links to the guest where no runtime has mounted it. The link outlasts an upgrade of the program.
void offer_self_at(const fs::path& place) {
    if (!fs::exists(place)) {
        fs::create_directories(place.parent_path());
        fs::create_symlink(fmt::format("/proc/{}/exe", getpid()), place);
    }
}

} // namespace

int supervise(const fs::path& control) {
    umask(022);
    const sandbox::Launch launch = sandbox::read_launch(control);
    const sandbox::Places& places = launch.places;
    const fs::path started = places.run / sandbox::started_file;
    if (!Fd(open(started.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644))) {
        throw errno == EEXIST ? Error("this attempt has run before")
                              : system_failure("cannot write " + started.string());
    }
    std::ranges::for_each(launch.secrets, remember_secret);
    const auto outcome = guarded([&] {
        // The socket is dialled by its bare name, as its whole path may not fit an address.
        fs::current_path(control);
        offer_self_at(places.guest);
        return Supervisor(launch).run();
    });
    ExitRecord record =
        outcome ? *outcome : ExitRecord{Ending::not_started, exit_not_started, outcome.error().message()};
    for (const fs::path& tree : {places.workspace, places.out, places.run}) {
        sandbox::open_up(tree);
    }
    if (is_agent(launch)) {
        (void)guarded([&] { list_empty_files(places); });
    }
    record.finished_at = wall_time();
    // On a full disk there is no record, but the exit code still tells.
    (void)guarded([&] { sandbox::write_exit_record(places.run, record); });
    return record.exit_code;
}

} // namespace loops::guest
