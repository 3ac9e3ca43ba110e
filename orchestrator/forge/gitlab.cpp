#include "base/json.h"
#include "forge/api.h"

#include <fmt/core.h>

namespace loops::forge {
namespace {

constexpr int developer_access = 30;

std::string path_of(const Topic& topic) {
    return fmt::format("/{}/{}", topic.kind == Topic::Kind::issue ? "issues" : "merge_requests",
                       topic.number);
}

ForgeUser lab_user_in(const Json& user) { return {text_member(user, "username"), number_member(user, "id")}; }

Json body_of(const std::string& text) { return {{"body", outgoing_text(ForgeKind::gitlab, text)}}; }

ForgeIssue lab_issue_in(const Json& item) {
    return {.number = number_member(item, "iid"),
            .title = text_member(item, "title"),
            .body = text_member(item, "description"),
            .url = text_member(item, "web_url"),
            .author = lab_user_in(member(item, "author")),
            .labels = item.value("labels", Strings{}),
            .updated_at = time_member(item, "updated_at")};
}

/// A request for changes is known only by the note that GitLab writes for it.
std::optional<ForgeComment> comment_of_note(const Json& note, const Json& discussion) {
    const bool is_system = member(note, "system") == true;
    // An answer to an internal note would be public.
    if ((is_system && text_member(note, "body") != "requested changes") || member(note, "internal") == true) {
        return std::nullopt;
    }
    const Json& position = member(note, "position");
    const bool is_on_old_side = position.is_object() && member(position, "new_line").is_null() &&
                                !member(position, "old_line").is_null();
    return ForgeComment{
        .key = fmt::format("note{}", number_member(note, "id")),
        .id = number_member(note, "id"),
        .author = lab_user_in(member(note, "author")),
        .body = is_system ? "" : text_member(note, "body"),
        .at = time_member(note, "created_at"),
        .requests_changes = is_system,
        .thread = member(discussion, "individual_note") == true ? "" : text_member(discussion, "id"),
        .path = text_member(position, is_on_old_side ? "old_path" : "new_path"),
        .line = static_cast<int>(number_member(position, is_on_old_side ? "old_line" : "new_line")),
        .is_on_old_side = is_on_old_side,
        .commit = CommitId(text_member(position, is_on_old_side ? "base_sha" : "head_sha")),
        .is_resolved = member(note, "resolved") == true};
}

CheckState state_of_status(const Json& status) {
    const std::string state = text_member(status, "status");
    if (state == "failed" && member(status, "allow_failure") != true) {
        return CheckState::failed;
    }
    return one_of(state, "success", "failed", "canceled", "skipped", "manual") ? CheckState::passed
                                                                               : CheckState::pending;
}

class GitLab final : public Api {
public:
    explicit GitLab(Client& client) : client_(client) {}

    std::string own_login() override { return text_member(client_.get_from_root("/user"), "username"); }

    bool may_write(const ForgeUser& user) override {
        const auto found = guarded([&] { return client_.get(fmt::format("/members/all/{}", user.id)); });
        return (found || found.error().kind() != ErrorKind::not_found) &&
               number_member(found.value(), "access_level") >= developer_access;
    }

    RequestState state_of_request(std::int64_t number) override {
        const std::string state = text_member(client_.get(path_of({.number = number})), "state");
        if (state == "merged") {
            return RequestState::merged;
        }
        return state == "closed" ? RequestState::closed : RequestState::open;
    }

    std::vector<ForgeComment> comments(const Topic& topic) override {
        std::vector<ForgeComment> found;
        for (const Json& discussion : client_.list(path_of(topic) + "/discussions")) {
            for (const Json& note : member(discussion, "notes")) {
                if (auto comment = comment_of_note(note, discussion)) {
                    found.push_back(std::move(*comment));
                }
            }
        }
        // The text of a review is a note of its own, just before the one that says what the review asks.
        for (const ForgeComment& request : std::vector(found)) {
            for (ForgeComment& note : found) {
                note.requests_changes =
                    note.requests_changes ||
                    (request.requests_changes && note.thread.empty() && note.author.id == request.author.id &&
                     note.at <= request.at && request.at - note.at < 1min);
            }
        }
        return found;
    }

    void add_comment(const Topic& topic, const std::string& text) override {
        client_.send("POST", path_of(topic) + "/notes", body_of(text));
    }

    void edit_comment(const Topic& topic, const ForgeComment& comment, const std::string& text) override {
        client_.send("PUT", fmt::format("{}/notes/{}", path_of(topic), comment.id), body_of(text));
    }

    void reply(std::int64_t request, const ForgeComment& comment, const std::string& text) override {
        client_.send(
            "POST",
            fmt::format("{}/discussions/{}/notes", path_of({.number = request}), url_encode(comment.thread)),
            body_of(text));
    }

    /// The jobs of pipelines are among a commit's statuses, under their own ids.
    std::vector<ForgeCheck> checks(const CommitId& commit, std::int64_t request) override {
        Json statuses = Json::array();
        for (const std::string& tested : std::set<std::string>{
                 commit, merged_results(commit, request).value("sha", std::string(commit))}) {
            const Json more =
                client_.list(fmt::format("/repository/commits/{}/statuses", url_encode(tested)));
            statuses.insert(statuses.end(), more.begin(), more.end());
        }
        std::vector<ForgeCheck> found;
        for (const Json& status : latest_runs(statuses)) {
            found.push_back({text_member(status, "name"), state_of_status(status),
                             text_member(status, "description"), text_member(status, "target_url"),
                             number_member(status, "id")});
        }
        return found;
    }

    std::string log_of(const ForgeCheck& check, const CommitId& /*commit*/, Bytes size) override {
        return client_.end_of(fmt::format("/jobs/{}/trace", check.job), size);
    }

    /// A status on the commit itself would make a pipeline that takes the place of one on merged results.
    void set_status(const CommitId& commit, std::int64_t request, const ForgeCheck& status) override {
        constexpr auto states = names("pending", "success", "failed");
        Json fields{{"state", states.at(static_cast<std::size_t>(status.state))},
                    {"name", status.name},
                    {"description", status.summary}};
        const Json pipeline = merged_results(commit, request);
        if (!pipeline.empty()) {
            fields.update({{"pipeline_id", member(pipeline, "id")}, {"ref", member(pipeline, "ref")}});
        }
        client_.send("POST", "/statuses/" + url_encode(pipeline.value("sha", std::string(commit))), fields);
    }

    std::vector<ForgeIssue> issues_with(const std::string& label) override {
        std::vector<ForgeIssue> found;
        for (const Json& item : client_.list("/issues?state=opened&labels=" + url_encode(label))) {
            if (member(item, "confidential") != true) { // Its pull request would tell everyone.
                found.push_back(lab_issue_in(item));
            }
        }
        return found;
    }

    ForgeIssue issue(std::int64_t number) override {
        return lab_issue_in(client_.get(path_of({Topic::Kind::issue, number})));
    }

    std::optional<Labelling> labelling(const ForgeIssue& issue, const std::string& label) override {
        std::optional<Labelling> latest;
        for (const Json& event :
             client_.list(path_of({Topic::Kind::issue, issue.number}) + "/resource_label_events")) {
            if (text_member(event, "action") == "add" &&
                lower(text_member(member(event, "label"), "name")) == lower(label) &&
                (!latest || latest->id < number_member(event, "id"))) {
                latest = {number_member(event, "id"), lab_user_in(member(event, "user")),
                          time_member(event, "created_at")};
            }
        }
        return latest;
    }

    Time last_edit(const ForgeIssue& issue) override {
        Time latest;
        for (const Json& note : client_.list(path_of({Topic::Kind::issue, issue.number}) + "/notes")) {
            const std::string body = text_member(note, "body");
            if (member(note, "system") == true &&
                contains_any(body, {"changed the description", "changed title", "marked the checklist item",
                                    "marked the task"})) {
                latest = std::max(latest, time_member(note, "created_at"));
            }
        }
        return latest;
    }

private:
    /// The request's pipeline, if that runs on a merge of `commit` with the base. Else an empty object.
    Json merged_results(const CommitId& commit, std::int64_t request) {
        Json pipeline =
            request == 0 ? Json() : member(client_.get(path_of({.number = request})), "head_pipeline");
        const bool is_of_commit =
            text_member(pipeline, "ref").ends_with("/merge") &&
            has(client_.get("/repository/commits/" + url_encode(text_member(pipeline, "sha")))
                    .value("parent_ids", Strings{}),
                commit);
        return is_of_commit ? pipeline : Json::object();
    }

    Client& client_;
};

} // namespace

std::unique_ptr<Api> gitlab_api(Client& client) { return std::make_unique<GitLab>(client); }

} // namespace loops::forge
