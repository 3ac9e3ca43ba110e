#include "forge/pull_request.h"

#include "base/json.h"
#include "base/secrets.h"

#include <fmt/core.h>

namespace loops::forge {
namespace {

constexpr std::size_t max_title_size = 240;

/// Where the three APIs differ.
struct Dialect {
    const char* scheme; // Of the Authorization header.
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
        {"Bearer", "head", "base", "body", "number", "html_url", "PATCH", "Draft: ", 65'536},
        {"Bearer", "source_branch", "target_branch", "description", "iid", "web_url", "PUT",
         "Draft: ", 1'000'000},
        // Gitea has no limit of its own, but an older MySQL column does.
        {"token", "head", "base", "body", "number", "html_url", "PATCH", "WIP: ", 65'535},
    }};
    return dialects.at(static_cast<std::size_t>(kind));
}

/// Begins the body of a draft, so that one which a person made is not marked ready.
constexpr std::string_view draft_mark = "<!-- agent-loops: draft -->";

std::string fitted_body(const Host& host, const PullRequest& request) {
    std::string body =
        (request.is_draft ? std::string(draft_mark) + "\n\n" : "") + printable(masked(request.body));
    if (host.kind == ForgeKind::gitlab) {
        // GitLab runs a line such as "/merge" as a command of the token's owner.
        body = replace_all('\n' + body, "\n/", "\n /").substr(1);
    }
    constexpr std::string_view ending = "\n\n(Cut short. The whole text is in the job's SUMMARY.md.)";
    const std::size_t limit = dialect_of(host.kind).body_limit;
    return body.size() <= limit ? body : std::string(head(body, limit - ending.size())).append(ending);
}

std::string complaint_in(const std::string& body) {
    const auto reply = parse_json(body);
    Strings parts;
    for (const char* key : {"message", "error", "error_description", "errors"}) {
        if (reply && !member(*reply, key).is_null()) {
            const Json& part = member(*reply, key);
            parts.push_back(part.is_string() ? part.get<std::string>() : json_text(part));
        }
    }
    return one_line(masked(parts.empty() ? body : join(parts, ": ")), 500);
}

/// The pull requests of one repository. Throws on any failure.
class Requests {
public:
    Requests(const Host& host, const Transport& send) : host_(host), send_(send) {}

    [[nodiscard]] Json open(const PullRequest& request) const {
        const Dialect& dialect = dialect_of(host_.kind);
        const std::string title = one_line(masked(request.title), max_title_size);
        Json fields{{dialect.body, fitted_body(host_, request)},
                    {"title", title},
                    {dialect.head, request.branch},
                    {dialect.base, request.base_branch}};
        if (request.is_draft && host_.kind == ForgeKind::github) {
            fields["draft"] = true;
            auto opened = guarded([&] { return call("POST", collection(), fields); });
            // Some plans have no drafts, and only this refusal says so.
            if (opened ||
                !contains(lower(opened.error().message()), "draft pull requests are not supported")) {
                return std::move(opened).value();
            }
            fields.erase("draft");
        }
        fields["title"] = request.is_draft ? dialect.draft_prefix + title : title;
        return call("POST", collection(), fields);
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
        Json fields{{dialect.body, fitted_body(host_, request)}};
        if (request.is_draft && !is_draft && !has_prefix && !(is_github && converts_to_draft(open))) {
            fields["title"] = prefix + one_line(title, max_title_size);
        } else if (!request.is_draft && text_member(open, dialect.body).starts_with(draft_mark)) {
            if (is_github && is_draft) {
                mutate("markPullRequestReadyForReview", open);
            }
            if (has_prefix) {
                fields["title"] = title.substr(prefix.size());
            }
        }
        return call(dialect.update,
                    fmt::format("{}/{}", collection(), member(open, dialect.number).get<std::int64_t>()),
                    fields);
    }

    /// Null if there is none.
    [[nodiscard]] Json find_open(const PullRequest& request) const {
        // Gitea cannot filter by branch, and may send shorter pages than it is asked for.
        const int pages = host_.kind == ForgeKind::gitea ? 200 : 1;
        for (int page = 1; page <= pages; ++page) {
            const Json listed = call("GET", collection() + query(request, page));
            if (!listed.is_array() || listed.empty()) {
                break;
            }
            for (const Json& open : listed) {
                if (is_for(open, request)) {
                    return open;
                }
            }
        }
        return {};
    }

private:
    [[nodiscard]] Json call(const char* method, const std::string& url, const Json& body = {}) const {
        const std::string authorization = fmt::format("{} {}", dialect_of(host_.kind).scheme, host_.token);
        HttpRequest request{.method = method, .url = url};
        request.headers = {{"Authorization", authorization},
                           {"Accept", "application/json"},
                           {"Content-Type", "application/json"},
                           {"User-Agent", "agent-loops"}};
        request.body = body.is_null() ? "" : json_text(body);
        const HttpReply reply = send_(std::move(request)).value();
        if (!reply.ok()) {
            throw refusal(reply);
        }
        auto parsed = parse_json(reply.body);
        if (!parsed) {
            throw Error(host_.api_url + " did not answer in JSON: check `api_url` under `forges`");
        }
        return std::move(*parsed);
    }

    /// GitHub's REST API cannot change whether a request is a draft. Its GraphQL refuses with status 200.
    void mutate(std::string_view name, const Json& open) const {
        const std::string& api = host_.api_url;
        const Json reply = call(
            "POST", (api.ends_with("/v3") ? api.substr(0, api.size() - 3) : api) + "/graphql",
            {{"query",
              fmt::format("mutation($id: ID!) {{ {}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}",
                          name)},
             {"variables", {{"id", text_member(open, "node_id")}}}});
        if (const Json& errors = member(reply, "errors"); errors.is_array() && !errors.empty()) {
            throw Error(fmt::format("{} refused {}: {}", api, name,
                                    one_line(masked(text_member(errors.front(), "message")), 500)),
                        member(errors.front(), "type") == "RATE_LIMITED" ? ErrorKind::unavailable
                                                                         : ErrorKind::failed);
        }
    }

    /// False if the repository's plan, or the token, does not allow it.
    [[nodiscard]] bool converts_to_draft(const Json& open) const {
        const auto converted = guarded([&] { mutate("convertPullRequestToDraft", open); });
        if (!converted && converted.error().can_pass()) {
            throw Error(converted.error());
        }
        return bool(converted);
    }

    [[nodiscard]] std::string collection() const {
        const std::string project = url_encode(host_.project);
        return host_.kind == ForgeKind::gitlab
                   ? fmt::format("{}/projects/{}/merge_requests", host_.api_url, project)
                   : fmt::format("{}/repos/{}/pulls", host_.api_url, replace_all(project, "%2F", "/"));
    }

    [[nodiscard]] std::string query(const PullRequest& request, int page) const {
        if (host_.kind == ForgeKind::github) {
            const std::string owner = host_.project.substr(0, host_.project.find('/'));
            return "?state=open&head=" + url_encode(owner + ':' + request.branch);
        }
        return host_.kind == ForgeKind::gitlab ? "?state=opened&source_branch=" + url_encode(request.branch)
                                               : fmt::format("?state=open&limit=50&page={}", page);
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

    [[nodiscard]] Error refusal(const HttpReply& reply) const {
        const bool passing = reply.status >= 500 || reply.status == 429 ||
                             !reply.header("retry-after").empty() ||
                             (reply.status == 403 && reply.header("x-ratelimit-remaining") == "0");
        std::string message =
            fmt::format("{} answered {}: {}", host_.api_url, reply.status, complaint_in(reply.body));
        if (!passing && one_of(reply.status, 401, 403, 404)) {
            message += fmt::format("\nCheck that {} is still valid and may open pull requests in {}.",
                                   host_.token_env, host_.project);
        }
        return Error(message, passing ? ErrorKind::unavailable : ErrorKind::failed);
    }

    const Host& host_;
    const Transport& send_;
};

} // namespace

Result<std::string> publish(const Host& host, const PullRequest& request, const Transport& send) {
    auto url = guarded([&] {
        const Requests requests(host, send);
        const Json open = requests.find_open(request);
        if (open.is_null() && !request.may_open) {
            return std::string();
        }
        const Json answer = open.is_null() ? requests.open(request) : requests.update(open, request);
        std::string address = one_line(text_member(answer, dialect_of(host.kind).url), 2000);
        if (!address.starts_with("https://") && !address.starts_with("http://")) {
            throw Error(host.api_url + " gave no address for it");
        }
        return address;
    });
    if (!url) {
        return Error("cannot publish the pull request: " + url.error().message(), url.error().kind());
    }
    return url;
}

} // namespace loops::forge
