#include "base/process.h"
#include "formats/config_parts.h"
#include "formats/job_keys.h"
#include "model/repo_url.h"

#include <ctime>

namespace loops::formats {
namespace {

void read_forge(const Field& field, Settings& settings) {
    const std::string host = field.key(allow_pattern);
    const bool is_new = !settings.forges.contains(host);
    Forge& forge = settings.forges[host];
    Keys keys(field);
    keys.read("kind", forge.kind, &Field::choice<ForgeKind>);
    keys.text("api_url", forge.api_url, http_url);
    keys.text("token_env", forge.token_env, variable_name);
    keys.refuse_others();
    if (contains(host, "*") || (is_new && keys.given("kind") == nullptr)) {
        throw field.fault("a forge is one HOST or HOST:PORT, and needs a \"kind\": github, gitlab or gitea");
    }
}

Result<std::string> dependency_url(std::string_view text) {
    auto location = repo_location(text);
    const RepoUrl url(text);
    if (location && (url.is_local() || url.path.empty() || without_credentials(text) != text ||
                     text.find_first_of(" \"\\#;") != std::string_view::npos)) {
        return bad_input("expected the HTTPS or SSH URL of a repository, with no login or revision in it");
    }
    return location;
}

void read_repo(const Field& field, const Home& home, Settings& settings) {
    const auto [entry, is_new] =
        settings.repos.try_emplace(repo_identity(absolute_repo(field.key(repo_location), home.root)));
    if (!is_new) {
        throw field.fault("this repository already has an entry, under another spelling; join the two");
    }
    Keys keys(field);
    Strings criteria;
    read_job_options(keys, entry->second);
    keys.texts("git_dependencies", entry->second.git_dependencies, dependency_url);
    entry->second.url = absolute_repo(field.key(repo_location), home.root);
    keys.text("issue_label", entry->second.issue_label, title_text);
    read_metadata(keys, entry->second.priority, criteria);
    keys.refuse_others();
    if (!criteria.empty()) {
        throw field.fault("acceptance_criteria belong to one job; move them to its spec");
    }
}

void read_cap(Keys& keys, const std::string& scope, Cap& cap) {
    if (const Field* usd = keys.given(scope + "_usd")) {
        cap.usd = usd->is_off() ? std::nullopt : std::optional(usd->dollars());
    }
    if (const Field* tokens = keys.given(scope + "_tokens")) {
        cap.tokens = tokens->is_off() ? std::nullopt : std::optional(tokens->whole(0, 1'000'000'000'000'000));
    }
}

std::chrono::minutes read_time_of_day(const Field& field) {
    const std::string text = field.text();
    std::tm time{};
    if (strptime(text.c_str(), "%H:%M", &time) != text.c_str() + text.size()) {
        throw field.fault("expected a time of day from \"00:00\" to \"23:59\"");
    }
    return time.tm_hour * 1h + time.tm_min * 1min;
}

void read_budget(Keys keys, Budget& budget) {
    read_cap(keys, "task", budget.task);
    read_cap(keys, "job", budget.job);
    read_cap(keys, "day", budget.day);
    keys.read("day_starts", budget.day_starts, read_time_of_day);
    keys.refuse_others();
}

Result<std::string> receiver_url(std::string_view text) {
    // The receiver may care about a last slash, so the URL stays as it is written.
    const auto url = http_url(text);
    return url || text.starts_with("${") ? std::string(text) : url;
}

Receiver read_receiver(const Field& field) {
    Receiver receiver;
    Keys keys(field);
    keys.text("url", receiver.url, receiver_url);
    keys.read("format", receiver.format, &Field::choice<NoticeFormat>);
    keys.read("command", receiver.command, &Field::shell_command);
    keys.refuse_others();
    if (receiver.url.empty() == receiver.command.empty()) {
        throw field.fault("give either a \"url\" or a \"command\"");
    }
    return receiver;
}

Result<std::string> listen_address(std::string_view text) {
    // Port 0 asks the system for a free one.
    const auto address = text.substr(0, text.size() - (text.ends_with(":0") ? 2 : 0));
    if (!contains(text, ":") || text.ends_with(']') || contains(text, "*") || !allow_pattern(address)) {
        return bad_input("expected HOST:PORT, like \"127.0.0.1:7070\", or off");
    }
    return std::string(text);
}

void read_web(const Field& field, Settings& settings) {
    if (field.is_off()) {
        settings.web_listen.clear();
        return;
    }
    Keys keys(field);
    if (const Field* listen = keys.given("listen")) {
        settings.web_listen = listen->is_off() ? "" : listen->text(listen_address);
    }
    keys.refuse_others();
}

Author read_author(const Field& field, Author author) {
    if (field.node().kind == Node::Kind::object) {
        Keys keys(field);
        keys.text("name", author.name);
        keys.text("email", author.email);
        keys.refuse_others();
    } else {
        const std::string text = field.text();
        const bool has_email = contains(text, "<") && text.ends_with('>');
        const auto bracket = text.find('<');
        author.name = trim(text.substr(0, bracket));
        author.email = has_email ? trim(text.substr(bracket + 1, text.size() - bracket - 2)) : "";
    }
    if (author.name.empty() || author.email.empty() ||
        (author.name + author.email).find_first_of("<>\n") != std::string::npos) {
        throw field.fault("expected \"NAME <EMAIL>\"");
    }
    return author;
}

void read_git(Keys keys, const Home& home, Settings& settings) {
    keys.read("author", settings.author, read_author, settings.author);
    keys.read("sign_off", settings.sign_off, &Field::flag);
    keys.text("signing_key", settings.signing_key);
    keys.read("signing_format", settings.signing_format, &Field::choice<SigningFormat>);
    if (std::string& key = settings.signing_key;
        settings.signing_format == SigningFormat::ssh && !key.empty()) {
        key = key.starts_with("~/") ? own_environment()["HOME"] + key.substr(1) : (home.root / key).string();
    }
    keys.read("timeout", settings.git_timeout, &Field::duration, 100ms);
    keys.read("check_merged", settings.check_merged, &Field::duration, 0ms);
    keys.read("push_task_branches", settings.push_task_branches, &Field::flag);
    keys.read("max_file_size", settings.max_file_size, &Field::size, Bytes{1});
    keys.refuse_others();
}

void read_limits(Keys keys, Settings& settings) {
    keys.read("conflicts", settings.max_conflicts, &Field::count, 1, 1000);
    keys.read("rounds", settings.max_rounds, &Field::count, 0, 1000);
    keys.read("repairs", settings.max_repairs, &Field::count, 0, 1000);
    keys.read("follow_ups", settings.max_follow_ups, &Field::count, 0, 1000);
    keys.read("depth", settings.max_depth, &Field::count, 0, 1000);
    keys.read("tasks", settings.max_tasks, &Field::count, 1, 1'000'000);
    keys.read("runs", settings.max_runs, &Field::count, 1, 1'000'000);
    keys.refuse_others();
}

void read_cluster(Keys keys, const Home& home, Cluster& cluster) {
    keys.text("kubeconfig", cluster.kubeconfig);
    if (std::string& path = cluster.kubeconfig; !path.empty()) {
        path =
            path.starts_with("~/") ? own_environment()["HOME"] + path.substr(1) : (home.root / path).string();
    }
    keys.text("context", cluster.context);
    keys.text("namespace", cluster.name_space, cluster_name);
    keys.text("registry", cluster.registry, registry_name);
    keys.text("pull_secret", cluster.pull_secret, cluster_name);
    keys.texts("nodes", cluster.nodes, node_choice);
    keys.read("checkpoint", cluster.checkpoint, &Field::duration, 100ms);
    keys.read("node_timeout", cluster.node_timeout, &Field::duration, 1000ms);
    keys.refuse_others();
}

void read_sections(Keys& keys, const Home& home, Settings& settings) {
    for (const Field& entry : keys.section("providers").entries()) {
        read_provider(entry, settings);
    }
    for (const Field& entry : keys.section("forges").entries()) {
        read_forge(entry, settings);
    }
    for (const Field& entry : keys.section("repos").entries()) {
        read_repo(entry, home, settings);
    }
    Keys network(keys.section("network"));
    network.texts("allow", settings.allow, allow_pattern);
    if (network.given("allow") != nullptr && settings.allow.empty()) {
        settings.fetch.clear(); // Whoever allows no host at all does not expect these to stay open.
    }
    network.texts("fetch", settings.fetch, single_host);
    network.refuse_others();
    read_budget(Keys(keys.section("budget")), settings.budget);
    if (const Field* notify = keys.given("notify")) {
        settings.notify.clear();
        std::ranges::transform(notify->items(), std::back_inserter(settings.notify), read_receiver);
    }
    if (const Field* time = keys.given("daily_notice")) {
        settings.daily_notice = time->is_off() ? std::nullopt : std::optional(read_time_of_day(*time));
    }
    read_cluster(Keys(keys.section("kubernetes")), home, settings.kubernetes);
    read_web(keys.section("web"), settings);
    read_git(Keys(keys.section("git")), home, settings);
    read_limits(Keys(keys.section("limits")), settings);
}

} // namespace

void read_settings(const Field& top, const Home& home, Settings& settings) {
    Keys keys(top);
    keys.read("runtime", settings.runtime, &Field::choice<RuntimeKind>);
    keys.text("docker_host", settings.docker_host);
    keys.text("oci_runtime", settings.oci_runtime);
    keys.read("max_parallel", settings.max_parallel, &Field::count, 1, 1000);
    keys.read("poll_interval", settings.poll_interval, &Field::duration, 10ms);
    keys.read("max_strikes", settings.max_strikes, &Field::count, 1, 1000);
    keys.read("retry_backoff", settings.retry_backoff, &Field::duration, 0ms);
    keys.read("blocked_reminder", settings.blocked_reminder, &Field::duration, 100ms);
    keys.read("verify_reruns", settings.verify_reruns, &Field::count, 0, 100);
    keys.read("min_free_space", settings.min_free_space, &Field::size, Bytes{0});
    keys.read("snapshot_space", settings.snapshot_space, &Field::size, Bytes{0});
    keys.read("keep_results", settings.keep_results, &Field::duration, 0ms);
    keys.text("system_prompt", settings.system_prompt);
    keys.read("safe_mode", settings.safe_mode, &Field::flag);
    LimitOverrides sandbox;
    read_sandbox(keys, sandbox);
    settings.sandbox = overlaid(settings.sandbox, sandbox);
    read_sections(keys, home, settings);
    // Models are read last, so that a misspelt "providers" is reported before the provider that it hides.
    for (const char* key : {"model", "safe_mode_model", "fallback_models", "retry_model"}) {
        keys.written(key);
    }
    keys.read("effort", settings.effort, &Field::choice<Effort>);
    keys.refuse_others();
    keys.read("fallback_models", settings.fallback_models, read_fallback_models, settings);
    keys.read("retry_model", settings.retry_model, read_retry_model, settings);
    keys.read("safe_mode_model", settings.safe_mode_model, read_model, settings);
    keys.read("model", settings.model, read_model, settings);
}

} // namespace loops::formats
