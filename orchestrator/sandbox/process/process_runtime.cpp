#include "base/process.h"
#include "sandbox/process/bubblewrap.h"
#include "sandbox/processes.h"
#include "sandbox/runtime.h"
#include "sandbox/watchers.h"

#include <csignal>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

/// What `loops-guest keep` has recorded of one sandbox (see guest/verbs.h).
struct Kept {
    std::string identity; // "" if it was never started.
    pid_t pid = 0;
    std::optional<int> exit_code;

    explicit Kept(const fs::path& record) {
        if (!fs::exists(record)) {
            return;
        }
        const Strings lines = last_lines(read_file(record).value(), 2);
        if (!lines.empty()) {
            identity = lines[0];
            pid = static_cast<pid_t>(std::strtol(identity.c_str(), nullptr, 10));
        }
        if (lines.size() > 1) {
            exit_code = static_cast<int>(std::strtol(lines[1].c_str(), nullptr, 10));
        }
    }

    [[nodiscard]] bool is_live() const { return pid > 0 && process_identity(pid) == identity; }

    /// Returns early if it ends.
    void wait(Duration longest) const {
        const Fd process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
        pollfd end{process.get(), POLLIN, 0};
        if (is_live()) {
            poll(&end, 1, static_cast<int>(longest.count()));
        }
    }

    void end() const {
        if (is_live()) {
            kill(pid, SIGTERM);
        }
        for (int round = 0; is_live(); ++round) {
            if (round == 150) {
                throw Error("process " + std::to_string(pid) + " does not end", ErrorKind::unavailable);
            }
            wait(100ms);
        }
    }
};

class ProcessRuntime final : public Runtime {
public:
    ProcessRuntime(RuntimeKind kind, const Home& home)
        : isolated_(kind == RuntimeKind::local), home_(home),
          records_(home.state() / "sandboxes" / name_of(kind)) {}

    [[nodiscard]] Places places(const Sandbox& sandbox) const override {
        const Folder& folder = sandbox.folder;
        return isolated_ ? Places{}
                         : Places{folder.workspace(), folder.task(),     folder.out(),
                                  folder.home(),      sandbox.agent_dir, sandbox.objects,
                                  folder.control(),   folder.run(),      folder.root / "bin/loops-guest"};
    }

    Shortcomings shortcomings() override {
        using enum Promise;
        if (isolated_) {
            return {{{memory, cpus, pids},
                     "The local runtime does not enforce sandbox.memory, sandbox.cpus or sandbox.pids."},
                    {{}, "It uses this machine's programs in place of sandbox.image."}};
        }
        return {{{isolation},
                 "The host runtime isolates nothing: a task can use the network, and read and write all that "
                 "the daemon can, its keys included."},
                {{memory, cpus, pids},
                 "It does not enforce sandbox.memory, sandbox.cpus or sandbox.pids, and sandbox.disk covers "
                 "only the attempt's own folder."}};
    }

    void probe() override {
        const fs::path guest = guest_program();
        if (!isolated_) {
            return;
        }
        Strings command = bubblewrap_command(home_, {{guest, Places().guest}});
        command.insert(command.end(), {Places().guest, "--version"});
        const auto trial = run_command({.argv = command});
        if (!trial) {
            throw Error(trial.error().message() + "; install the bubblewrap package");
        }
        if (!trial->succeeded()) {
            throw Error("bubblewrap cannot make a sandbox here (" + one_line(trial->err) + "); " +
                        bubblewrap_cure(read_file(apparmor_switch).value_or("")));
        }
    }

    Result<void> start(const Sandbox& sandbox, const std::stop_token& stop) override {
        return guarded([&] {
            if (has_started(sandbox.folder)) {
                return;
            }
            if (Kept(records_ / sandbox.attempt).identity.empty()) {
                launch(sandbox);
            }
            await_guest(sandbox, stop);
        });
    }

    Observation observe(const Sandbox& sandbox) override {
        const Kept kept(records_ / sandbox.attempt);
        if (kept.identity.empty() || kept.is_live()) {
            return Observation{kept.identity.empty() ? Presence::absent : Presence::live};
        }
        mend_modes(sandbox.folder);
        // The keeper may have written the code since the first reading.
        return Observation{Presence::ended, Kept(records_ / sandbox.attempt).exit_code};
    }

    Result<Bytes> disk_used(const Sandbox& sandbox) override { return disk_usage(sandbox.folder.root); }

    void watch(const Sandbox& sandbox, std::function<void()> on_end) override {
        const auto wait = [record = records_ / sandbox.attempt](const std::stop_token& stop) {
            for (const Kept kept(record); kept.is_live() && !stop.stop_requested();) {
                kept.wait(250ms);
            }
        };
        watchers_.add(sandbox.attempt, wait, std::move(on_end));
    }

    void stop(const Sandbox& sandbox) override {
        Kept(records_ / sandbox.attempt).end();
        mend_modes(sandbox.folder);
    }

    void remove(const AttemptId& attempt) override {
        Kept(records_ / attempt).end();
        fs::remove(records_ / attempt);
    }

    std::vector<AttemptId> list() override {
        std::vector<AttemptId> attempts;
        std::error_code none_yet;
        for (const fs::directory_entry& record : fs::directory_iterator(records_, none_yet)) {
            attempts.emplace_back(record.path().filename());
        }
        return attempts;
    }

private:
    static fs::path runtime_log(const Sandbox& sandbox) { return sandbox.folder.root / "runtime.log"; }

    [[nodiscard]] Strings isolated_program(const Sandbox& sandbox) const {
        Strings program = bubblewrap_command(
            home_, lay_out(sandbox, identity_for(UserMapping::none, daemon_user()).user, guest_program()));
        hand_over(sandbox.folder, RuntimeKind::local);
        program.insert(program.end(), {Places().guest, "supervise", Places().control});
        if (const auto owner = other_owner(RuntimeKind::local)) {
            program.push_back(std::to_string(*owner));
        }
        return program;
    }

    static Strings plain_program(const Folder& folder) {
        // The link makes $LOOPS_TASK_DIR/out the same place as it is in a container.
        fs::remove(folder.task() / "out");
        fs::create_directory_symlink(folder.out(), folder.task() / "out");
        return {guest_program(), "supervise", folder.control()};
    }

    void launch(const Sandbox& sandbox) const {
        fs::create_directories(records_);
        Strings command = isolated_ ? isolated_program(sandbox) : plain_program(sandbox.folder);
        command.insert(command.begin(),
                       {guest_program(), "keep", records_ / sandbox.attempt, runtime_log(sandbox)});
        if (const Finished keeper = run_command({.argv = command}).value(); !keeper.succeeded()) {
            throw Error("cannot start the sandbox: " + one_line(keeper.err));
        }
    }

    /// A sandbox that ends before its guest begins has run nothing, so it is forgotten and may be tried
    /// again.
    void await_guest(const Sandbox& sandbox, const std::stop_token& stop) const {
        const Kept kept(records_ / sandbox.attempt);
        // The command may remove the mark, so a keeper that has lasted a while is proof enough.
        for (int round = 0; round < 2000 && !has_started(sandbox.folder) && !stop.stop_requested(); ++round) {
            if (kept.is_live()) {
                kept.wait(2ms);
            } else if (const std::string complaint = one_line(read_tail(runtime_log(sandbox), 400), 400);
                       !complaint.empty() && !has_started(sandbox.folder)) {
                fs::remove(records_ / sandbox.attempt);
                fs::remove(runtime_log(sandbox));
                throw Error("cannot start the sandbox: " + complaint);
            } else {
                return;
            }
        }
    }

    bool isolated_;
    Home home_;
    fs::path records_;
    Watchers watchers_;
};

} // namespace

std::unique_ptr<Runtime> make_process_runtime(RuntimeKind kind, const Home& home) {
    return std::make_unique<ProcessRuntime>(kind, home);
}

} // namespace loops::sandbox
