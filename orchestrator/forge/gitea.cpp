// Gitea and Forgejo, where they differ from GitHub.

#include "base/json.h"
#include "forge/github.h"

#include <fmt/core.h>

namespace loops::forge {
namespace {

class Gitea final : public GitHub {
public:
    using GitHub::GitHub;

    /// Only an admin of the repository may ask for another user's rights. Anyone may ask who can be assigned,
    /// and those are the writers, unless the repository has teams.
    bool may_write(const ForgeUser& user) override {
        const auto known = guarded([&] { return GitHub::may_write(user); });
        if ((known || known.error().kind() != ErrorKind::forbidden) && known.value()) {
            return true;
        }
        const Json assignees = client().get("/assignees");
        const auto is_listed = [&](std::int64_t id) {
            return std::ranges::any_of(assignees,
                                       [&](const Json& each) { return number_member(each, "id") == id; });
        };
        if (known) {
            return is_listed(user.id) && is_in_team_that_writes(user);
        }
        // An owner who can be assigned is a person, and no organisation.
        if (!is_listed(user.id) || is_listed(number_member(member(client().get(""), "owner"), "id"))) {
            return is_listed(user.id);
        }
        throw Error(
            fmt::format("{} cannot tell who may write to {}: make its user an admin of that repository",
                        client().host().token_env, client().host().project));
    }

    /// Comments on one line make one conversation.
    void reply(std::int64_t request, const ForgeComment& comment, const std::string& text) override {
        const std::string login = own_login();
        for (const Json& review : client().list(fmt::format("/pulls/{}/reviews", request))) {
            if (text_member(review, "state") == "PENDING" && user_in(member(review, "user")).login == login) {
                throw Error(fmt::format(
                    "the replies wait until {} has submitted their review, which a reply would publish",
                    login));
            }
        }
        const Json line{{"path", comment.path},
                        {"body", outgoing_text(ForgeKind::gitea, text)},
                        {comment.is_on_old_side ? "old_position" : "new_position", comment.line}};
        client().send(
            "POST", fmt::format("/pulls/{}/reviews", request),
            {{"event", "COMMENT"}, {"commit_id", comment.commit}, {"comments", Json::array({line})}});
    }

    /// Gitea Actions add the event to a name, which would keep a check from being known on the base.
    std::vector<ForgeCheck> checks(const CommitId& commit, std::int64_t /*request*/) override {
        std::vector<ForgeCheck> found = statuses(commit);
        for (ForgeCheck& check : found) {
            check.name = replace_all(replace_all(check.name, " (pull_request)", ""), " (push)", "");
        }
        return found;
    }

    std::string log_of(const ForgeCheck& check, const CommitId& commit, Bytes size) override {
        if (!contains(check.url, "/actions/runs/")) {
            return "";
        }
        for (const Json& run : client().list("/actions/runs?head_sha=" + commit, "workflow_runs")) {
            for (const Json& job :
                 client().list(fmt::format("/actions/runs/{}/jobs", number_member(run, "id")), "jobs")) {
                if (text_member(job, "conclusion") == "failure" &&
                    check.name.ends_with(" / " + text_member(job, "name"))) {
                    return GitHub::log_of({.job = number_member(job, "id")}, commit, size);
                }
            }
        }
        return "";
    }

    std::optional<Labelling> labelling(const ForgeIssue& issue, const std::string& label) override {
        std::optional<Labelling> latest;
        for (const Json& event : timeline(issue)) {
            // The body is "1" for a label that was added, and empty for one that was removed.
            if (text_member(event, "type") == "label" && text_member(event, "body") == "1" &&
                lower(text_member(member(event, "label"), "name")) == lower(label)) {
                latest = {number_member(event, "id"), user_in(member(event, "user")),
                          time_member(event, "created_at")};
            }
        }
        return latest;
    }

    /// The API does not say when a body was edited, and only newer versions say whether.
    Time last_edit(const ForgeIssue& issue) override {
        Time latest = issue.may_be_edited ? issue.updated_at : Time{};
        for (const Json& event : timeline(issue)) {
            if (text_member(event, "type") == "change_title") {
                latest = std::max(latest, time_member(event, "created_at"));
            }
        }
        return latest;
    }

private:
    /// A team whose rights are set part by part adds nothing to what Gitea reports for its members.
    bool is_in_team_that_writes(const ForgeUser& user) {
        return std::ranges::any_of(client().get("/teams"), [&](const Json& team) {
            if (text_member(member(team, "units_map"), "repo.code") != "write" ||
                one_of(text_member(team, "permission"), "write", "admin", "owner")) {
                return false;
            }
            const std::string path = fmt::format("/teams/{}", number_member(team, "id"));
            if (!exists(path)) {
                throw Error(fmt::format("{} cannot see who is in the team {}: add its user to that team",
                                        client().host().token_env, text_member(team, "name")));
            }
            return exists(path + "/members/" + url_encode(user.login));
        });
    }

    bool exists(const std::string& path) {
        const auto found = guarded([&] { return client().get_from_root(path); });
        return (found || !one_of(found.error().kind(), ErrorKind::not_found, ErrorKind::forbidden)) &&
               found.value().is_object();
    }

    Json timeline(const ForgeIssue& issue) {
        return client().list(fmt::format("/issues/{}/timeline", issue.number));
    }

    void add_line_comments(std::int64_t request, const Json& reviews,
                           std::vector<ForgeComment>& found) override {
        for (const Json& review : reviews) {
            if (number_member(review, "comments_count") == 0) {
                continue;
            }
            for (const Json& item : client().get(
                     fmt::format("/pulls/{}/reviews/{}/comments", request, number_member(review, "id")))) {
                ForgeComment& comment = found.emplace_back(comment_in(item, "line"));
                comment.is_on_old_side = number_member(item, "position") == 0;
                comment.line = static_cast<int>(
                    number_member(item, comment.is_on_old_side ? "original_position" : "position"));
                comment.path = text_member(item, "path");
                comment.thread =
                    fmt::format("{}:{}{}", comment.path, comment.is_on_old_side ? "-" : "", comment.line);
                comment.commit = CommitId(text_member(item, "commit_id"));
                comment.hunk = text_member(item, "diff_hunk");
                comment.is_resolved = !member(item, "resolver").is_null();
            }
        }
    }
};

} // namespace

std::unique_ptr<Api> gitea_api(Client& client) { return std::make_unique<Gitea>(client); }

} // namespace loops::forge
