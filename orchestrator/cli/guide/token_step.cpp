#include "base/json.h"
#include "cli/guide/secrets.h"
#include "cli/guide/steps.h"
#include "commands/settings_editor.h"
#include "formats/config_files.h"
#include "model/repo_url.h"
#include "upstream/access.h"

#include <cctype>
#include <fmt/core.h>

namespace loops::cli {
namespace {

/// By ForgeKind.
constexpr auto token_rights =
    names("repo (for a classic token)", "api", "write:repository, write:issue, read:user, read:organization");

/// Gives the host a variable of its own, so that it is never sent the token of github.com or gitlab.com.
Forge ask_for_forge(Dialogue& dialogue, const Settings& settings, const std::string& host) {
    Forge forge{.kind = ForgeKind::gitea, .token_env = "FORGE_TOKEN_"};
    for (const unsigned char c : host) {
        forge.token_env += std::isalnum(c) != 0 ? static_cast<char>(std::toupper(c)) : '_';
    }
    // git.example.com and git-example.com give the same name.
    while (std::ranges::any_of(
        settings.forges, [&](const auto& other) { return other.second.token_env == forge.token_env; })) {
        forge.token_env += "_2";
    }
    const std::string usual = contains(host, "gitlab")   ? "gitlab"
                              : contains(host, "github") ? "github"
                                                         : "gitea";
    dialogue.ask_until({"--forge", "Does " + host + " run github, gitlab or gitea?", usual},
                       [&](const std::string& answer) {
                           const auto kind = enum_named<ForgeKind>(lower(answer));
                           forge.kind = kind ? *kind : throw bad_input("a forge is github, gitlab or gitea");
                       });
    return forge;
}

/// False if none was saved.
bool ask_for_token(Dialogue& dialogue, const Home& home, const std::string& repo) {
    Config config = formats::load_config(home).value();
    const RepoUrl url(repo);
    Json changes = Json::object();
    if (!forge::find_host(config, repo)) {
        if (!url.is_http()) {
            throw bad_input("a token is for a repository on a forge: give its HTTPS URL");
        }
        const Forge added = ask_for_forge(dialogue, config.settings, url.host);
        config.settings.forges[url.host] = added;
        changes["forges"][url.host] = {{"kind", name_of(added.kind)}, {"token_env", added.token_env}};
    }
    const forge::Host host = forge::find_host(config, repo).value_or(forge::Host{});
    const std::string& name = host.token_env;
    if (!dialogue.has_answer("--token-from")) {
        dialogue.say(fmt::format("Make one on {}. No agent sees it. Its scopes:\n  {}{}", url.host,
                                 token_rights.at(static_cast<std::size_t>(host.kind)),
                                 host.token.empty() ? "" : "\nIt replaces the " + name + " that you have."));
    }
    return dialogue.ask_until({"--token-from", "Token (hidden; Enter skips)", "", Echo::off},
                              [&](const std::string& answer) {
                                  config.variables[name] = pasted_secret(answer, name).value();
                                  upstream::test_token(config, repo, dialogue.stop()).value();
                                  keep_secret(dialogue, home, name, config.variable(name));
                                  if (!changes.empty()) {
                                      commands::save_settings(home, changes);
                                  }
                              });
}

} // namespace

void guide_to_push_access(Dialogue& dialogue, const Home& home, const std::string& repo) {
    if (dialogue.has_answer("--token-from")) {
        ask_for_token(dialogue, home, repo);
    }
    const auto test = [&] {
        return upstream::test_push_access(formats::load_config(home).value(), repo, dialogue.stop());
    };
    const auto access = test();
    if (access || access.error().kind() != ErrorKind::forbidden || !RepoUrl(repo).is_http()) {
        return access.value();
    }
    if (!dialogue.may_ask()) {
        throw Error(access.error().message() + "\nOr give a token with --token-from.");
    }
    dialogue.say("Its server wants a token that may push to it, or else the URL is wrong.", Tone::uneasy);
    if (!ask_for_token(dialogue, home, repo)) {
        throw Error("without a token, no job could push its branch there");
    }
}

void guide_to_pull_requests(Dialogue& dialogue, const Home& home, const std::string& repo) {
    const Config config = formats::load_config(home).value();
    const auto host = forge::find_host(config, repo);
    const bool is_wanted = dialogue.flags().has("--pull-request");
    if (!is_wanted && (!host || config.options_for({.repo = repo}).pull_request)) {
        return;
    }
    const bool opens = dialogue.confirm("--pull-request", "End each job with a pull request?", true);
    if (opens && (!host || host->token.empty()) && !ask_for_token(dialogue, home, repo)) {
        throw bad_input("pull requests need a token, so they stay off. --token-from gives one");
    }
    // A person's no is saved too, so that the next run does not ask again.
    if (opens || dialogue.may_ask()) {
        commands::save_repo_keys(home, repo, {{"pull_request", opens ? "true" : "false"}});
    }
}

} // namespace loops::cli
