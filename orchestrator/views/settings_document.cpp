#include "views/settings_document.h"

#include "base/json.h"
#include "model/repo_url.h"

#include <fmt/core.h>

namespace loops::views {
namespace {

Json limits_json(const Limits& limits) {
    return {{"image", limits.image},
            {"memory", size_text(limits.memory)},
            {"cpus", limits.cpus},
            {"disk", size_text(limits.disk)},
            {"timeout", duration_text(limits.timeout)},
            {"pids", limits.pids},
            {"idle", duration_text(limits.idle)},
            {"grace", duration_text(limits.grace)},
            {"log", size_text(limits.log)}};
}

std::string clock_text(std::chrono::minutes time) {
    return fmt::format("{:02}:{:02}", time / 1h, (time % 1h).count());
}

Json budget_json(const Budget& budget) {
    Json json;
    for (const auto& [scope, cap] :
         {std::pair("task", budget.task), {"job", budget.job}, {"day", budget.day}}) {
        json[fmt::format("{}_usd", scope)] = cap.usd ? Json(*cap.usd) : Json("off");
        json[fmt::format("{}_tokens", scope)] = cap.tokens ? Json(*cap.tokens) : Json("off");
    }
    json["day_starts"] = clock_text(budget.day_starts);
    return json;
}

/// Only the names of headers are shown, because their values may be secret.
Json provider_json(const Provider& provider) {
    return {{"api", name_of(provider.api)},
            {"base_url", without_credentials(provider.base_url)},
            {"format", name_of(provider.format)},
            {"key_env", provider.key_env},
            {"key_header", provider.key_header},
            {"headers", keys_of(provider.headers)},
            {"free", provider.free},
            {"context_window", provider.context_window},
            {"max_output", provider.max_output},
            {"effort", name_of(provider.effort)},
            {"stall_timeout", duration_text(provider.stall_timeout)}};
}

Json entry_json(const Config& config, const JobOptions& entry) {
    Json json{{"sandbox", limits_json(config.limits_for(entry, nullptr))},
              {"pull_request", entry.pull_request.value_or(false)},
              {"follow", entry.follow.value_or(true)},
              {"questions", name_of(entry.questions.value_or(Questions::ask))},
              {"proof", name_of(entry.proof.value_or(ProofRule::report))},
              {"allow", entry.allow},
              {"env", keys_of(entry.env)},
              {"checks", entry.guard_checks.value_or(true) ? Json(entry.checks) : Json("off")},
              {"sealed", entry.sealed},
              {"git_dependencies", entry.git_dependencies},
              {"services", Json::array()}};
    for (const auto& [key, text] : {std::pair("base_branch", entry.base_branch),
                                    {"setup", entry.setup},
                                    {"verify", entry.verify},
                                    {"until", entry.until},
                                    {"assignee", entry.assignee},
                                    {"issue_label", entry.issue_label}}) {
        json[key] = text.value_or("");
    }
    if (entry.compose_file) {
        json["services"].push_back(*entry.compose_file);
    }
    for (const Service& service : entry.services) {
        json["services"].push_back(service.name);
    }
    return json;
}

} // namespace

Json settings_document(const Config& config) {
    const Settings& settings = config.settings;
    Json json{{"runtime", name_of(settings.runtime)},
              {"max_parallel", settings.max_parallel},
              {"model", settings.model},
              {"fallback_models", settings.fallback_models},
              {"retry_model", settings.retry_model},
              {"effort", settings.effort ? name_of(*settings.effort) : ""},
              {"docker_host", settings.docker_host},
              {"oci_runtime", settings.oci_runtime},
              {"safe_mode", settings.safe_mode},
              {"safe_mode_model", settings.safe_mode_model},
              {"max_strikes", settings.max_strikes},
              {"verify_reruns", settings.verify_reruns},
              {"poll_interval", duration_text(settings.poll_interval)},
              {"retry_backoff", duration_text(settings.retry_backoff)},
              {"blocked_reminder", duration_text(settings.blocked_reminder)},
              {"daily_notice", settings.daily_notice ? clock_text(*settings.daily_notice) : "off"},
              {"min_free_space", size_text(settings.min_free_space)},
              {"snapshot_space", size_text(settings.snapshot_space)},
              {"keep_results", duration_text(settings.keep_results)},
              {"sandbox", limits_json(settings.sandbox)},
              {"budget", budget_json(settings.budget)},
              {"notify", count_of(settings.notify.size(), "receiver")}};
    json["web"]["listen"] = settings.web_listen.empty() ? "off" : settings.web_listen;
    json["network"] = {{"allow", settings.allow}, {"fetch", settings.fetch}};
    json["git"] = {{"author", fmt::format("{} <{}>", settings.author.name, settings.author.email)},
                   {"sign_off", settings.sign_off},
                   {"signing_key", settings.signing_key},
                   {"signing_format", name_of(settings.signing_format)},
                   {"timeout", duration_text(settings.git_timeout)},
                   {"check_merged", duration_text(settings.check_merged)},
                   {"push_task_branches", settings.push_task_branches},
                   {"max_file_size", size_text(settings.max_file_size)}};
    const Cluster& cluster = settings.kubernetes;
    json["kubernetes"] = {{"kubeconfig", cluster.kubeconfig},
                          {"context", cluster.context},
                          {"namespace", cluster.name_space},
                          {"registry", cluster.registry},
                          {"pull_secret", cluster.pull_secret},
                          {"nodes", cluster.nodes},
                          {"checkpoint", duration_text(cluster.checkpoint)},
                          {"node_timeout", duration_text(cluster.node_timeout)}};
    json["limits"] = {{"conflicts", settings.max_conflicts},
                      {"rounds", settings.max_rounds},
                      {"repairs", settings.max_repairs},
                      {"follow_ups", settings.max_follow_ups},
                      {"depth", settings.max_depth},
                      {"tasks", settings.max_tasks},
                      {"runs", settings.max_runs}};
    for (const auto& [name, provider] : settings.providers) {
        json["providers"][name] = provider_json(provider);
    }
    for (const auto& [host, forge] : settings.forges) {
        json["forges"][host] = {{"kind", name_of(forge.kind)},
                                {"api_url", without_credentials(forge.api_url)},
                                {"token_env", forge.token_env}};
    }
    json["repos"] = Json::object();
    for (const auto& [identity, entry] : settings.repos) {
        json["repos"][without_credentials(entry.url)] = entry_json(config, entry);
    }
    return json;
}

} // namespace loops::views
