// The sections of the settings that list forges, repositories and the receivers of notices.

#include "formats/config_parts.h"
#include "formats/job_keys.h"
#include "model/repo_url.h"

namespace loops::formats {
namespace {

KeyTable forge_keys(Forge& forge) {
    return {
        Key("kind", forge.kind, form::choice<ForgeKind>(), "The software that it runs").without_default(),
        {"api_url", forge.api_url, form::text(http_url), "Its API, if that is not in the usual place"},
        {"token_env", forge.token_env, form::text(variable_name), "The variable that holds its token"},
    };
}

void read_forge(const Field& field, Settings& settings) {
    const std::string host = field.key(allow_pattern);
    const bool is_new = !settings.forges.contains(host);
    Keys keys = read_table(field, forge_keys(settings.forges[host]));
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

/// `criteria` are read only so that they can be refused with a reason.
KeyTable repo_keys(JobOptions& entry, Strings& criteria) {
    return joined({
        job_option_keys(entry),
        {
            {"git_dependencies", entry.git_dependencies, form::texts(dependency_url),
             "Private repositories that a sandbox may fetch"},
            {"issue_label", entry.issue_label, form::text(title_text),
             "An issue with this label becomes a job"},
        },
        metadata_keys(entry.priority,
                      {"acceptance_criteria",
                       {one_or_more(plain_shape(Shape::Kind::blank)), criteria_key(criteria).read},
                       "Not here: these belong in a spec"}),
    });
}

void read_repo(const Field& field, const Home& home, Settings& settings) {
    const auto [entry, is_new] =
        settings.repos.try_emplace(repo_identity(absolute_repo(field.key(repo_location), home.root)));
    if (!is_new) {
        throw field.fault("this repository already has an entry, under another spelling; join the two");
    }
    Strings criteria;
    entry->second.url = absolute_repo(field.key(repo_location), home.root);
    read_with_metadata(field, repo_keys(entry->second, criteria));
    if (!criteria.empty()) {
        throw field.fault("acceptance_criteria belong to one job; move them to its spec");
    }
}

Result<std::string> receiver_url(std::string_view text) {
    // The receiver may care about a last slash, so the URL stays as it is written.
    const auto url = http_url(text);
    return url || text.starts_with("${") ? std::string(text) : url;
}

KeyTable receiver_keys(Receiver& receiver) {
    return {
        {"url", receiver.url, form::text(receiver_url),
         "Where each notice is posted. ${NAME} comes from config/.env"},
        {"format", receiver.format, form::choice<NoticeFormat>(), "The form in which it is posted"},
        {"command", receiver.command, form::shell_command(),
         "A shell command to run for each notice, in place of a url"},
    };
}

Receiver read_receiver(const Field& field) {
    Receiver receiver;
    read_table(field, receiver_keys(receiver));
    if (receiver.url.empty() == receiver.command.empty()) {
        throw field.fault("give either a \"url\" or a \"command\"");
    }
    return receiver;
}

} // namespace

Form<void> forges_form(Settings& settings) {
    return form::entries(shape_of(forge_keys),
                         [&settings](const Field& entry) { read_forge(entry, settings); });
}

Form<void> repos_form(const Home& home, Settings& settings) {
    JobOptions options;
    Strings criteria;
    return form::entries(shape_of(repo_keys(options, criteria)),
                         [&home, &settings](const Field& entry) { read_repo(entry, home, settings); });
}

Form<std::vector<Receiver>> receivers_form() {
    return {one_or_more(shape_of(receiver_keys, {"url", "command"})), [](const Field& field) {
                std::vector<Receiver> receivers;
                std::ranges::transform(field.items(), std::back_inserter(receivers), read_receiver);
                return receivers;
            }};
}

} // namespace loops::formats
