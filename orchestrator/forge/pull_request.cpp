#include "forge/pull_request.h"

#include "base/json.h"
#include "base/secrets.h"
#include "forge/api.h"

#include <fmt/core.h>

namespace loops::forge {
namespace {

constexpr std::size_t max_title_size = 240;

/// Where the three APIs differ.
struct Dialect {
    const char* collection;
    const char* head;
    const char* base;
    const char* body;
    const char* number;
    const char* url;
    const char* update;
    const char* draft_prefix; // Of the title. On GitHub it is only a sign, for where drafts are refused.
    std::size_t body_limit;
};

const Dialect& dialect_of(ForgeKind kind) {
    static constexpr std::array<Dialect, 3> dialects{{
        {"/pulls", "head", "base", "body", "number", "html_url", "PATCH", "Draft: ", 65'536},
        {"/merge_requests", "source_branch", "target_branch", "description", "iid", "web_url", "PUT",
         "Draft: ", 1'000'000},
        // Gitea has no limit of its own, but an older MySQL column does.
        {"/pulls", "head", "base", "body", "number", "html_url", "PATCH", "WIP: ", 65'535},
    }};
    return dialects.at(static_cast<std::size_t>(kind));
}

// These enclose our part of the body. What people write around it stays.
constexpr std::string_view part_start = "<!-- agent-loops: begin -->";
constexpr std::string_view part_end = "<!-- agent-loops: end -->";
/// Is in our part while we need a draft, so that one which a person made is not marked ready.
constexpr std::string_view draft_mark = "<!-- agent-loops: draft -->";

/// `before` with our part replaced, or added at its end if someone has taken a mark out.
std::string body_with_part(ForgeKind kind, const std::string& before, const PullRequest& request) {
    const auto end = before.find(part_end);
    const auto start = end == std::string::npos ? end : before.rfind(part_start, end);
    const bool has_part = start != std::string::npos;
    const std::string whole = replace_all(before, draft_mark, "") + (before.empty() ? "" : "\n\n");
    const std::string opening =
        fmt::format("{}{}{}\n\n", has_part ? before.substr(0, start) : whole, part_start,
                    request.is_draft ? '\n' + std::string(draft_mark) : "");
    const std::string closing =
        fmt::format("\n\n{}{}", part_end, has_part ? before.substr(end + part_end.size()) : "");
    // A mark in a log or a title must not pass for ours.
    const std::string text = replace_all(outgoing_text(kind, std::string(trim(request.body))),
                                         "<!-- agent-loops", "<!-- \u2060agent-loops");
    constexpr std::string_view ending = "\n\n(Cut short. The whole text is in the job's SUMMARY.md.)";
    const std::size_t limit = dialect_of(kind).body_limit;
    const std::size_t room = limit - std::min(limit, opening.size() + closing.size() + ending.size());
    return opening + (text.size() <= room ? text : std::string(head(text, room)).append(ending)) + closing;
}

/// The pull requests of one repository. Throws on any failure.
class Requests {
public:
    explicit Requests(Client& client) : client_(client), host_(client.host()) {}

    [[nodiscard]] Json open(const PullRequest& request) const {
        const Dialect& dialect = dialect_of(host_.kind);
        const std::string title = one_line(masked(request.title), max_title_size);
        Json fields{{dialect.body, body_with_part(host_.kind, "", request)},
                    {"title", title},
                    {dialect.head, request.branch},
                    {dialect.base, request.base_branch}};
        if (request.is_draft && host_.kind == ForgeKind::github) {
            fields["draft"] = true;
            auto opened = guarded([&] { return client_.send("POST", dialect.collection, fields); });
            // Some plans have no drafts, and only this refusal says so.
            if (opened ||
                !contains(lower(opened.error().message()), "draft pull requests are not supported")) {
                return std::move(opened).value();
            }
            fields.erase("draft");
        }
        fields["title"] = request.is_draft ? dialect.draft_prefix + title : title;
        return client_.send("POST", dialect.collection, fields);
    }

    /// The title changes only by its prefix, since a person may have reworded it. The body comes last: until
    /// it loses its mark, another try would mark the request ready again.
    [[nodiscard]] Json update(const Json& open, const PullRequest& request) const {
        const Dialect& dialect = dialect_of(host_.kind);
        const std::string title = text_member(open, "title");
        const std::string prefix = dialect.draft_prefix;
        const bool has_prefix = title.starts_with(prefix);
        const bool is_github = host_.kind == ForgeKind::github;
        const bool is_draft = member(open, "draft") == true;
        const std::string body = text_member(open, dialect.body);
        Json fields{{dialect.body, body_with_part(host_.kind, body, request)}};
        const Json& base = member(open, dialect.base);
        if (request.earlier_base != request.base_branch && !request.earlier_base.empty() &&
            (base.is_object() ? member(base, "ref") : base) == request.earlier_base) {
            fields[dialect.base] = request.base_branch;
        }
        if (request.is_draft && !is_draft && !has_prefix && !(is_github && converts_to_draft(open))) {
            fields["title"] = prefix + one_line(title, max_title_size);
        } else if (!request.is_draft && contains(body, draft_mark)) {
            if (is_github && is_draft) {
                mutate("markPullRequestReadyForReview", open);
            }
            if (has_prefix) {
                fields["title"] = title.substr(prefix.size());
            }
        }
        return client_.send(dialect.update,
                            fmt::format("{}/{}", dialect.collection, number_member(open, dialect.number)),
                            fields);
    }

    /// Null if there is none.
    [[nodiscard]] Json find_open(const PullRequest& request) const {
        const std::string collection = dialect_of(host_.kind).collection;
        Json listed = client_.list(collection + query(request, host_.project));
        if (client_.has_moved() && host_.kind == ForgeKind::github) {
            listed = client_.list(collection + query(request, text_member(client_.get(""), "full_name")));
        }
        const auto open =
            std::ranges::find_if(listed, [&](const Json& each) { return is_for(each, request); });
        return open == listed.end() ? Json() : *open;
    }

private:
    /// GitHub's REST API cannot change whether a request is a draft.
    void mutate(std::string_view name, const Json& open) const {
        client_.graphql(
            fmt::format("mutation($id: ID!) {{ {}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}",
                        name),
            {{"id", text_member(open, "node_id")}});
    }

    /// False if the repository's plan, or the token, does not allow it.
    [[nodiscard]] bool converts_to_draft(const Json& open) const {
        const auto converted = guarded([&] { mutate("convertPullRequestToDraft", open); });
        if (!converted && converted.error().can_pass()) {
            throw Error(converted.error());
        }
        return bool(converted);
    }

    /// Gitea cannot filter by branch.
    [[nodiscard]] std::string query(const PullRequest& request, const std::string& project) const {
        if (host_.kind == ForgeKind::github) {
            return "?state=open&head=" +
                   url_encode(project.substr(0, project.find('/')) + ':' + request.branch);
        }
        return host_.kind == ForgeKind::gitlab ? "?state=opened&source_branch=" + url_encode(request.branch)
                                               : "?state=open";
    }

    /// A fork may have a branch of the same name. The base is not compared, since a person may have
    /// pointed the request at another.
    [[nodiscard]] bool is_for(const Json& open, const PullRequest& request) const {
        if (host_.kind == ForgeKind::gitlab) {
            return text_member(open, "source_branch") == request.branch &&
                   member(open, "source_project_id") == member(open, "target_project_id");
        }
        const auto repository = [&](const char* side) {
            return member(member(member(open, side), "repo"), "id");
        };
        return text_member(member(open, "head"), "ref") == request.branch &&
               repository("head") == repository("base");
    }

    Client& client_;
    const Host& host_;
};

} // namespace

Result<PublishedRequest> publish(Client& client, const PullRequest& request) {
    auto published = guarded([&] {
        const Requests requests(client);
        const Json open = requests.find_open(request);
        if (open.is_null() && !request.may_open) {
            return PublishedRequest{};
        }
        const Json answer = open.is_null() ? requests.open(request) : requests.update(open, request);
        const Dialect& dialect = dialect_of(client.host().kind);
        std::string address = one_line(text_member(answer, dialect.url), 2000);
        if (!address.starts_with("https://") && !address.starts_with("http://")) {
            throw Error(client.host().api_url + " gave no address for it");
        }
        return PublishedRequest{number_member(answer, dialect.number), address};
    });
    if (!published) {
        const Error& error = published.error();
        return Error("cannot publish the pull request: " + error.message(),
                     error.can_pass() ? error.kind() : ErrorKind::failed);
    }
    return published;
}

} // namespace loops::forge
