#pragma once

#include "model/provider.h"
#include "model/spec.h"

namespace loops::inline model {

struct Budget {
    Cap task;
    Cap job{.usd = 20};
    Cap day{.usd = 50};
    std::chrono::minutes day_starts = 12h; // After local midnight.
};

enum class NoticeFormat : std::uint8_t { json, slack, discord, ntfy };
constexpr auto enum_names(NoticeFormat) { return names("json", "slack", "discord", "ntfy"); }

/// Has a `url` or a `command`.
struct Receiver {
    std::string url;
    NoticeFormat format = NoticeFormat::json;
    std::string command;
};

enum class ForgeKind : std::uint8_t { github, gitlab, gitea };
constexpr auto enum_names(ForgeKind) { return names("github", "gitlab", "gitea"); }

/// A host of repositories. Its token goes to this host and no other.
struct Forge {
    ForgeKind kind = ForgeKind::github;
    std::string api_url;   // "" for the kind's usual place on that host.
    std::string token_env; // "" for GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN.
};

enum class SigningFormat : std::uint8_t { ssh, openpgp };
constexpr auto enum_names(SigningFormat) { return names("ssh", "openpgp"); }

/// The `kubernetes` keys.
struct Cluster {
    std::string kubeconfig; // Absolute. "" for the usual one, or the daemon's own service account.
    std::string context;    // "" for the kubeconfig's current one.
    std::string name_space = "agent-loops";
    std::string registry;         // HOST or HOST/PATH, to which the images that are built here are pushed.
    std::string pull_secret;      // The Secret with which nodes pull images.
    Strings nodes;                // Each is NAME or LABEL=VALUE. With none, any node will do.
    Duration checkpoint = 2min;   // How often a running agent's files are fetched.
    Duration node_timeout = 2min; // How long a pod is waited for, once its node has stopped answering.

    bool operator==(const Cluster&) const = default;
};

/// config/loops.yaml. The initial values are the defaults.
struct Settings {
    RuntimeKind runtime = RuntimeKind::docker;
    std::string docker_host;
    std::string
        oci_runtime; // The engine's name for one, or the cluster's RuntimeClass. "" for the usual one.
    Cluster kubernetes;
    int max_parallel = 3;
    Duration poll_interval = 30s;
    int max_strikes = 3;
    Duration retry_backoff = 10s;
    Duration blocked_reminder = 24h;
    std::string model = "anthropic/claude-sonnet-5-6"; // Loading replaces it with `default_model`.
    Strings fallback_models;                           // For while a model is paused, in order.
    std::string retry_model;      // For a card that has had a strike; "" for the same model.
    std::optional<Effort> effort; // In place of the provider's.
    Limits sandbox;
    Providers providers = shipped_providers();
    Strings allow;                             // network.allow
    Strings fetch{"github.com", "gitlab.com"}; // network.fetch: git may fetch from these, and send nothing.
    Budget budget;
    std::map<std::string, JobOptions> repos; // By `repo_identity`.
    std::vector<Receiver> notify;
    std::optional<std::chrono::minutes> daily_notice; // After local midnight.
    std::string web_listen = "127.0.0.1:7070";        // "" when off.
    std::map<std::string, Forge> forges{              // By HOST or HOST:PORT.
                                        {"github.com", {ForgeKind::github}},
                                        {"gitlab.com", {ForgeKind::gitlab}}};

    // The `git` keys.
    Author author;
    bool sign_off = false;
    std::string signing_key; // The path of an SSH key, or the id of an OpenPGP key. "" for no signatures.
    SigningFormat signing_format = SigningFormat::ssh;
    Duration git_timeout = 10min; // git.timeout
    Duration check_merged = 2min; // How often to ask servers about finished jobs and issues. Zero for never.
    bool push_task_branches = false;
    Bytes max_file_size = 10 * mib;

    std::string system_prompt; // Shared by all LittleCLIP agents.
    bool safe_mode = false;
    std::string safe_mode_model; // "" for `model`.

    int verify_reruns = 0; // Further runs of a check that failed, for flaky ones.

    // The `limits` keys. Reaching one blocks the card.
    int max_conflicts = 3;   // limits.conflicts
    int max_rounds = 3;      // limits.rounds: a checker's requests for changes.
    int max_repairs = 3;     // limits.repairs: tasks added because `until` fails.
    int max_follow_ups = 10; // limits.follow_ups: rounds of work that a pull request brings about.
    int max_depth = 5;       // limits.depth: of returned tasks.
    int max_tasks = 2000;    // limits.tasks: in one job.
    int max_runs = 50;       // limits.runs: of one task.

    Bytes min_free_space = 2 * gib;  // No attempt starts with less.
    Bytes snapshot_space = 10 * gib; // For all snapshots together. Zero for none.
    Duration keep_results = 30 * 24h;
};

} // namespace loops::inline model
