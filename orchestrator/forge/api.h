#pragma once

#include "forge/client.h"
#include "model/forge_records.h"

#include <memory>

namespace loops::forge {

/// On GitLab, issues and pull requests are numbered apart.
struct Topic {
    enum class Kind : std::uint8_t { request, issue };

    Kind kind = Kind::request;
    std::int64_t number = 0;
};

/// What following needs of a repository's forge. Each call throws as `Client` does.
class Api {
public:
    virtual ~Api() = default;

    /// "" for a token that is no user's, as that of a GitHub App.
    virtual std::string own_login() = 0;
    virtual bool may_write(const ForgeUser& user) = 0;

    /// `open`, `merged` or `closed`.
    virtual RequestState state_of_request(std::int64_t number) = 0;
    /// With its reviews, if it is a pull request. A review that is pending or dismissed is left out.
    virtual std::vector<ForgeComment> comments(const Topic& topic) = 0;
    virtual void add_comment(const Topic& topic, const std::string& text) = 0;
    virtual void edit_comment(const Topic& topic, const ForgeComment& comment, const std::string& text) = 0;
    /// `comment` has a `thread`.
    virtual void reply(std::int64_t request, const ForgeComment& comment, const std::string& text) = 0;

    /// The latest run of each. `request` is the one whose last commit it is, or zero.
    virtual std::vector<ForgeCheck> checks(const CommitId& commit, std::int64_t request) = 0;
    /// The last `size` bytes, or "" if the forge has no log of it.
    virtual std::string log_of(const ForgeCheck& check, const CommitId& commit, Bytes size) = 0;
    virtual void set_status(const CommitId& commit, std::int64_t request, const ForgeCheck& status) = 0;

    /// The open ones. It may give some that lack the label.
    virtual std::vector<ForgeIssue> issues_with(const std::string& label) = 0;
    virtual ForgeIssue issue(std::int64_t number) = 0;
    virtual std::optional<Labelling> labelling(const ForgeIssue& issue, const std::string& label) = 0;
    /// A time after which neither its title nor its body was changed.
    virtual Time last_edit(const ForgeIssue& issue) = 0;
};

/// It uses `client` for as long as it lives.
std::unique_ptr<Api> api_of(Client& client);
std::unique_ptr<Api> gitea_api(Client& client);
std::unique_ptr<Api> gitlab_api(Client& client);

/// The run of each name with the highest id. A commit keeps those of earlier pipelines too.
Json latest_runs(const Json& runs);

/// Text for a forge, with secrets masked and no line that GitLab would run as a command.
std::string outgoing_text(ForgeKind kind, const std::string& text);

} // namespace loops::forge
