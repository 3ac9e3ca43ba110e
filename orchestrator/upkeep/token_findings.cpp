#include "upkeep/token_findings.h"

#include "base/secrets.h"
#include "upstream/access.h"

#include <fmt/core.h>
#include <future>

namespace loops::upkeep {
namespace {

Finding token_finding(const Config& config, const std::string& repo, const std::string& name) {
    const auto tried = upstream::test_token(config, repo, {});
    if (tried) {
        return {Severity::ok, "tokens", fmt::format("{} works for {}", name, repo)};
    }
    const std::string text = masked(tried.error().message());
    if (tried.error().can_pass()) {
        return {Severity::warning, "tokens", text, "check that server and the network"};
    }
    return {Severity::critical, "tokens", text,
            fmt::format("loops init --repo {} --token-from FILE", shell_word(repo))};
}

} // namespace

Findings token_findings(const Config& config) {
    std::vector<std::future<Finding>> pending;
    for (const auto& [identity, entry] : config.settings.repos) {
        if (const auto host = forge::find_host(config, entry.url); host && !host->token.empty()) {
            pending.push_back(
                std::async(std::launch::async, token_finding, std::cref(config), entry.url, host->token_env));
        }
    }
    Findings found;
    std::ranges::transform(pending, std::back_inserter(found), [](auto& finding) { return finding.get(); });
    return found;
}

} // namespace loops::upkeep
