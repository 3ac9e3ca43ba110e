#include "forge/github.h"

#include "base/json.h"

#include <fmt/core.h>

namespace loops::forge {
namespace {

/// A run that was cancelled or waits for a person says nothing of the code.
CheckState state_of_run(const Json& run) {
    const std::string conclusion = text_member(run, "conclusion");
    if (text_member(run, "status") != "completed") {
        return CheckState::pending;
    }
    return one_of(conclusion, "failure", "timed_out") ? CheckState::failed : CheckState::passed;
}

ForgeIssue hub_issue_in(const Json& item, ForgeUser author) {
    ForgeIssue issue{.number = number_member(item, "number"),
                     .title = text_member(item, "title"),
                     .body = text_member(item, "body"),
                     .url = text_member(item, "html_url"),
                     .author = std::move(author),
                     .updated_at = time_member(item, "updated_at"),
                     .may_be_edited = member(item, "content_version") != 0};
    for (const Json& label : member(item, "labels")) {
        issue.labels.push_back(text_member(label, "name"));
    }
    return issue;
}

} // namespace

ForgeUser GitHub::user_in(const Json& user) {
    return {text_member(user, "login"), number_member(user, "id")};
}

ForgeComment GitHub::comment_in(const Json& item, std::string_view kind) {
    const std::int64_t id = number_member(item, "id");
    return {.key = fmt::format("{}{}", kind, id),
            .id = id,
            .author = user_in(member(item, "user")),
            .body = text_member(item, "body"),
            .at = time_member(item, item.contains("submitted_at") ? "submitted_at" : "created_at")};
}

std::string GitHub::own_login() {
    const auto user = guarded([&] { return client_.get_from_root("/user"); });
    return !user && user.error().kind() == ErrorKind::forbidden ? "" : text_member(user.value(), "login");
}

bool GitHub::may_write(const ForgeUser& user) {
    const auto found =
        guarded([&] { return client_.get("/collaborators/" + url_encode(user.login) + "/permission"); });
    return (found || found.error().kind() != ErrorKind::not_found) &&
           one_of(text_member(found.value(), "permission"), "write", "admin", "owner");
}

RequestState GitHub::state_of_request(std::int64_t number) {
    const Json request = client_.get(fmt::format("/pulls/{}", number));
    if (member(request, "merged") == true) {
        return RequestState::merged;
    }
    return text_member(request, "state") == "closed" ? RequestState::closed : RequestState::open;
}

std::vector<ForgeComment> GitHub::comments(const Topic& topic) {
    std::vector<ForgeComment> found;
    for (const Json& item : client_.list(fmt::format("/issues/{}/comments", topic.number))) {
        found.push_back(comment_in(item, "comment"));
    }
    if (topic.kind == Topic::Kind::issue) {
        return found;
    }
    // Reviews are read before their comments, so one that is seen is seen whole.
    Json reviews = Json::array();
    const Json all = client_.list(fmt::format("/pulls/{}/reviews", topic.number));
    for (auto review = all.begin(); review != all.end(); ++review) {
        const auto asks = [&](const Json& each) {
            return one_of(text_member(each, "state"), "CHANGES_REQUESTED", "REQUEST_CHANGES") &&
                   member(each, "dismissed") != true && member(each, "user") == member(*review, "user");
        };
        if (const std::string state = text_member(*review, "state");
            !one_of(state, "PENDING", "DISMISSED", "REQUEST_REVIEW")) {
            reviews.push_back(*review);
            // Gitea dismisses a review when its author submits the next, which may only add to it.
            found.emplace_back(comment_in(*review, "review")).requests_changes =
                one_of(state, "CHANGES_REQUESTED", "REQUEST_CHANGES") && std::any_of(review, all.end(), asks);
        }
    }
    add_line_comments(topic.number, reviews, found);
    return found;
}

void GitHub::add_line_comments(std::int64_t request, const Json& reviews, std::vector<ForgeComment>& found) {
    for (const Json& item : client_.list(fmt::format("/pulls/{}/comments", request))) {
        const Json& review = member(item, "pull_request_review_id");
        if (!review.is_null() &&
            std::ranges::none_of(reviews, [&](const Json& each) { return member(each, "id") == review; })) {
            continue;
        }
        ForgeComment& comment = found.emplace_back(comment_in(item, "line"));
        const std::int64_t first = number_member(item, "in_reply_to_id");
        comment.thread = std::to_string(first != 0 ? first : comment.id);
        comment.path = text_member(item, "path");
        comment.line = static_cast<int>(number_member(item, "original_line"));
        comment.is_on_old_side = text_member(item, "side") == "LEFT";
        comment.commit = CommitId(text_member(item, "original_commit_id"));
        comment.hunk = text_member(item, "diff_hunk");
    }
}

void GitHub::add_comment(const Topic& topic, const std::string& text) {
    client_.send("POST", fmt::format("/issues/{}/comments", topic.number),
                 {{"body", outgoing_text(client_.host().kind, text)}});
}

void GitHub::edit_comment(const Topic& /*topic*/, const ForgeComment& comment, const std::string& text) {
    client_.send("PATCH", fmt::format("/issues/comments/{}", comment.id),
                 {{"body", outgoing_text(client_.host().kind, text)}});
}

void GitHub::reply(std::int64_t request, const ForgeComment& comment, const std::string& text) {
    client_.send("POST", fmt::format("/pulls/{}/comments/{}/replies", request, comment.thread),
                 {{"body", outgoing_text(ForgeKind::github, text)}});
}

std::vector<ForgeCheck> GitHub::statuses(const CommitId& commit) {
    std::vector<ForgeCheck> found;
    for (const Json& item : client_.list(fmt::format("/commits/{}/status", commit), "statuses")) {
        const std::string state = text_member(item, item.contains("state") ? "state" : "status");
        const CheckState ended = one_of(state, "failure", "error") ? CheckState::failed : CheckState::passed;
        found.push_back({text_member(item, "context"), state == "pending" ? CheckState::pending : ended,
                         text_member(item, "description"), text_member(item, "target_url")});
    }
    return found;
}

std::vector<ForgeCheck> GitHub::checks(const CommitId& commit, std::int64_t /*request*/) {
    std::vector<ForgeCheck> found = statuses(commit);
    const auto runs =
        guarded([&] { return client_.list(fmt::format("/commits/{}/check-runs", commit), "check_runs"); });
    if (!runs && runs.error().kind() == ErrorKind::forbidden) {
        return found; // A fine-grained token may have no way to be given that right.
    }
    for (const Json& run : latest_runs(runs.value())) {
        const Json& output = member(run, "output");
        const bool is_action = text_member(member(run, "app"), "slug") == "github-actions";
        found.push_back(
            {text_member(run, "name"), state_of_run(run),
             join({text_member(output, "title"), text_member(output, "summary"), text_member(output, "text")},
                  "\n"),
             text_member(run, "html_url"), is_action ? number_member(run, "id") : 0});
    }
    return found;
}

std::string GitHub::log_of(const ForgeCheck& check, const CommitId& /*commit*/, Bytes size) {
    // The job's clean-up comes after the error, and can be long.
    const std::string log =
        check.job == 0 ? "" : client_.end_of(fmt::format("/actions/jobs/{}/logs", check.job), 256 * kib);
    return std::string(tail(std::string_view(log).substr(0, log.find('\n', log.rfind("##[error]"))), size));
}

void GitHub::set_status(const CommitId& commit, std::int64_t /*request*/, const ForgeCheck& status) {
    std::string text = status.summary;
    std::erase_if(text, [](char byte) {
        return static_cast<unsigned char>(byte) > 127;
    }); // It refuses some of Unicode.
    constexpr auto states = names("pending", "success", "failure");
    client_.send("POST", "/statuses/" + commit,
                 {{"state", states.at(static_cast<std::size_t>(status.state))},
                  {"context", status.name},
                  {"description", text}});
}

std::vector<ForgeIssue> GitHub::issues_with(const std::string& label) {
    std::vector<ForgeIssue> found;
    for (const Json& item : client_.list("/issues?state=open&labels=" + url_encode(label))) {
        if (member(item, "pull_request").is_null()) {
            found.push_back(hub_issue_in(item, user_in(member(item, "user"))));
        }
    }
    return found;
}

ForgeIssue GitHub::issue(std::int64_t number) {
    const Json item = client_.get(fmt::format("/issues/{}", number));
    if (!member(item, "pull_request").is_null()) {
        throw bad_input(fmt::format("#{} is a pull request, and not an issue", number));
    }
    return hub_issue_in(item, user_in(member(item, "user")));
}

std::optional<Labelling> GitHub::labelling(const ForgeIssue& issue, const std::string& label) {
    std::optional<Labelling> latest;
    for (const Json& event : client_.list(fmt::format("/issues/{}/events", issue.number))) {
        if (text_member(event, "event") == "labeled" &&
            lower(text_member(member(event, "label"), "name")) == lower(label)) {
            latest = {number_member(event, "id"), user_in(member(event, "actor")),
                      time_member(event, "created_at")};
        }
    }
    return latest;
}

Time GitHub::last_edit(const ForgeIssue& issue) {
    const Json item = client_.get(fmt::format("/issues/{}", issue.number));
    const Json data = client_.graphql("query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt } } }",
                                      {{"id", text_member(item, "node_id")}});
    if (!member(data, "node").contains("lastEditedAt")) {
        return issue.updated_at;
    }
    Time latest = time_member(member(data, "node"), "lastEditedAt");
    for (const Json& event : client_.list(fmt::format("/issues/{}/events", issue.number))) {
        latest = text_member(event, "event") == "renamed" ? std::max(latest, time_member(event, "created_at"))
                                                          : latest;
    }
    return latest + 999ms; // Its times are whole seconds.
}

} // namespace loops::forge
