#include "base/process.h"
#include "formats/config_files.h"
#include "notify/receivers.h"
#include "policy/job/service_rules.h"
#include "policy/spend/budget.h"
#include "sandbox/images/images.h"
#include "sandbox/mounts.h"
#include "store/store.h"
#include "upkeep/sandbox_findings.h"
#include "upkeep/token_findings.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::upkeep {
namespace {

class Examination {
public:
    Examination(const Home& home, Calls calls) : home_(home), calls_(calls) {}

    Findings run() {
        examine("permissions", "the home is writable, and its secrets are closed to others", "",
                [&] { permissions(); });
        examine("board", "it is sound", "stop the daemon, and restore a backup as state/board.db",
                [&] { board(); });
        examine("guest", "loops-guest is installed", "", [] { sandbox::guest_program(); });
        examine("git", "it is installed", "install the package git", [] {
            if (!run_command({.argv = {"git", "--version"}}).value().succeeded()) {
                throw Error("`git --version` fails");
            }
        });
        if (examine("settings", "the settings, roles and prices can be read", "edit that file",
                    [&] { settings(); })) {
            examine_settings();
        }
        return std::move(found_);
    }

private:
    void examine_settings() {
        examine("keys", "each model in use has its provider's key", "", [&] { keys(); });
        examine("prices", "each model in use has a price", "", [&] { prices(); });
        if (calls_ == Calls::each_model) {
            const auto tried = guarded([&] { return model_findings(home_, config_, board_ != nullptr); });
            add_all(tried ? *tried : Findings{{Severity::critical, "models", tried.error().message()}});
            add_all(token_findings(config_));
        }
        examine("notify", count_of(config_.settings.notify.size(), "receiver"), "", [&] { receivers(); });
        std::ranges::for_each(runtimes_in_use(config_), [&](RuntimeKind kind) { runtime(kind); });
        if (config_.settings.runtime != RuntimeKind::kubernetes) {
            examine("caps", "they fit this machine", "", [&] { caps(); });
        }
        found_.push_back(disk_finding(home_, config_.settings));
        if (!board_) {
            return;
        }
        board::Board& board = *board_;
        examine("mirrors", "they are sound", "", [&] { add_all(mirror_faults(home_, board, Depth::whole)); });
        examine("jobs", "no fault holds one, and their remotes answer", "", [&] {
            add_all(card_faults(board));
            add_all(results_faults(home_, board));
            add_all(remote_faults(home_, config_, board));
        });
    }

    /// Says `well` if `check` finds nothing. If it throws, reports that with `mend` and gives false.
    bool examine(const std::string& topic, const std::string& well, const std::string& mend,
                 const std::function<void()>& check) {
        topic_ = topic;
        const std::size_t before = found_.size();
        const auto checked = guarded(check);
        if (!checked) {
            add(Severity::critical, checked.error().message(), mend);
        } else if (found_.size() == before) {
            add(Severity::ok, well, "");
        }
        return bool(checked);
    }

    void add(Severity severity, const std::string& text, const std::string& mend) {
        found_.push_back({severity, topic_, text, mend});
    }

    void add_all(const Findings& findings) { found_.insert(found_.end(), findings.begin(), findings.end()); }

    void permissions() {
        for (const fs::path& folder : {home_.state(), home_.queue()}) {
            if (fs::exists(folder) && access(folder.c_str(), R_OK | W_OK | X_OK) != 0) {
                add(Severity::critical, "this user cannot write in " + folder.string(),
                    "run as the daemon's user, or join its group");
            }
        }
        for (const fs::path& path : {home_.state(), home_.config() / ".env"}) {
            if (fs::exists(path) &&
                (fs::status(path).permissions() & fs::perms::others_all) != fs::perms::none) {
                add(Severity::warning, path.string() + " is open to every user",
                    "chmod o-rwx " + shell_word(path.string()));
            }
        }
    }

    void board() {
        if (access(home_.database().c_str(), R_OK | W_OK) != 0) {
            return; // There is none yet, or `permissions` has said why not.
        }
        auto opened = std::make_unique<board::Board>(home_.database());
        check_board_file(opened->database(), Depth::whole);
        board_ = std::move(opened);
    }

    void settings() {
        config_ = formats::load_config(home_).value();
        for (const auto& [name, fault] : config_.broken_roles) {
            add(Severity::critical, fault, "edit that file, or remove it");
        }
        for (const std::string& warning : config_.warnings) {
            add(Severity::warning, warning, "");
        }
    }

    void keys() {
        const bool hidden =
            fs::exists(home_.config() / ".env") && access((home_.config() / ".env").c_str(), R_OK) != 0;
        for (const std::string& model : config_.models_in_use()) {
            const std::string& name = config_.settings.providers.at(ModelName(model).provider).key_env;
            if (name.empty() || !config_.variable(name).empty()) {
                continue;
            }
            if (hidden) {
                add(Severity::warning,
                    fmt::format("{} needs {}, and this user cannot see whether it is set", model, name),
                    "run this as the daemon's user");
            } else {
                add(Severity::critical, fmt::format("{} needs {}, which is not set", model, name),
                    fmt::format("put {}=... in config/.env", name));
            }
        }
    }

    void prices() {
        for (const std::string& model : config_.models_in_use()) {
            if (!policy::price_of(model, config_)) {
                add(Severity::critical, model + " has no price, so no call fits under a cap in dollars",
                    fmt::format("add `{}: {{input: USD, output: USD}}` to config/prices.yaml", model));
            }
        }
    }

    void receivers() {
        for (const Receiver& receiver : config_.settings.notify) {
            if (const auto url = notify::receiver_address(receiver, config_); !url && !receiver.url.empty()) {
                const std::string name =
                    notify::receiver_name(notify::receiver_key(receiver), config_.settings);
                add(Severity::warning, name + ": " + url.error().message(), "set it in config/.env");
            }
        }
    }

    void runtime(RuntimeKind kind) {
        found_.push_back(runtime_finding(kind, home_, config_.settings));
        if (found_.back().severity != Severity::ok) {
            return;
        }
        const auto runtime = sandbox::make_runtime(kind, home_, config_.settings);
        const auto known = guarded([&] { return runtime->shortcomings(); }).value_or({});
        for (const std::string& text : sandbox::texts_of(known)) {
            found_.push_back({Severity::warning, "runtime", text,
                              has_containers(kind) ? "" : "`runtime: docker` holds every cap"});
        }
        examine("sandbox", "",
                kind == RuntimeKind::kubernetes ? "see docs/kubernetes.md" : "see docs/engines.md", [&] {
                    Limits limits = config_.settings.sandbox;
                    if (kind == RuntimeKind::docker && runtime->image_id(limits.image).empty()) {
                        limits.image = "agent-loops/empty"; // The real one may take minutes to get.
                    }
                    const auto inside =
                        guarded([&] { return inspect_sandbox(kind, home_, config_.settings, limits); });
                    if (!inside) {
                        throw Error(
                            fmt::format("none can run on {}: {}", name_of(kind), inside.error().message()));
                    }
                    add_all(sandbox_findings(*inside, kind, limits, known));
                });
        if (kind == RuntimeKind::docker) {
            examine("images", "those of the settings and roles are there", "", [&] { images(); });
        }
    }

    void images() {
        std::set<std::string> used{config_.settings.sandbox.image};
        for (const auto& [name, role] : config_.roles) {
            if (config_.runtime_of(role) == RuntimeKind::docker) {
                used.insert(config_.limits_for({}, &role).image);
            }
        }
        for (const auto& [repo, options] : config_.settings.repos) {
            std::ranges::transform(options.services, std::inserter(used, used.end()), &Service::image);
        }
        used.erase("");
        sandbox::Engine engine(config_.settings.docker_host);
        for (const std::string& image : used) {
            const auto found = sandbox::Images(engine, home_, {}).find(image);
            if (found && found->is_bootstrapped) {
                add(Severity::ok, image + " is there, bootstrapped from this machine's packages", "");
            } else if (!found) {
                add(Severity::warning, image + " is not there yet, so the first task that needs it waits",
                    image.starts_with("agent-loops/") ? "loops image build"
                                                      : "docker pull " + shell_word(image));
            }
        }
    }

    /// A compose file's services are not known here.
    void services(const std::string& repo, const JobOptions& options, Bytes room) {
        if (!policy::names_services(options)) {
            return;
        }
        const Bytes each = config_.limits_for(options, nullptr).memory + memory_of(options.services);
        if (const auto fit = policy::require_runtime_for_services(config_.settings.runtime, nullptr); !fit) {
            add(Severity::warning, repo + ": " + fit.error().message(), "");
        } else if (each * static_cast<Bytes>(config_.settings.max_parallel) > room) {
            add(Severity::warning,
                fmt::format("a sandbox of {} needs {} with its services, so this machine runs {} at a time",
                            repo, size_text(each), std::max<Bytes>(1, room / each)),
                "lower sandbox.memory or a service's memory");
        }
    }

    void caps() {
        const Settings& settings = config_.settings;
        Limits most = settings.sandbox;
        for (const auto& entry : config_.roles) {
            const Limits limits = config_.limits_for({}, &entry.second);
            most.memory = std::max(most.memory, limits.memory);
            most.cpus = std::max(most.cpus, limits.cpus);
        }
        const auto memory = sandbox::machine_memory();
        if (most.memory * static_cast<Bytes>(settings.max_parallel) > memory) {
            add(Severity::warning,
                fmt::format("{} sandboxes of {} need more than this machine's {} of memory",
                            settings.max_parallel, size_text(most.memory), size_text(memory)),
                "lower max_parallel or sandbox.memory");
        }
        for (const auto& [repo, options] : settings.repos) {
            services(repo, options, policy::memory_for_sandboxes(memory));
        }
        if (const auto cpus = sysconf(_SC_NPROCESSORS_ONLN); most.cpus > static_cast<double>(cpus)) {
            add(Severity::warning, fmt::format("a sandbox asks for {} CPUs, of {}", most.cpus, cpus),
                "lower sandbox.cpus");
        }
    }

    const Home& home_;
    Calls calls_;
    Config config_;
    std::unique_ptr<board::Board> board_; // Null unless it is there and sound.
    std::string topic_;
    Findings found_;
};

} // namespace

Findings doctor(const Home& home, Calls calls) {
    if (!fs::is_directory(home.root)) {
        return {{Severity::critical, "home", "this folder is not a home, and none is named",
                 "pass --home DIR, or make one with `loops init DIR`"}};
    }
    return Examination(home, calls).run();
}

} // namespace loops::upkeep
