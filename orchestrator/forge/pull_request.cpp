#include "forge/pull_request.h"

#include "base/json.h"
#include "base/secrets.h"

#include <fmt/core.h>

namespace loops::forge {
namespace {

/// Where the three APIs differ.
struct Dialect {
    const char* scheme; // Of the Authorization header.
    const char* head;
    const char* base;
    const char* body;
    const char* number;
    const char* url;
    const char* update;
    std::size_t body_limit;
};

const Dialect& dialect_of(ForgeKind kind) {
    static constexpr std::array<Dialect, 3> dialects{{
        {"Bearer", "head", "base", "body", "number", "html_url", "PATCH", 65'536},
        {"Bearer", "source_branch", "target_branch", "description", "iid", "web_url", "PUT", 1'000'000},
        // Gitea has no limit of its own, but an older MySQL column does.
        {"token", "head", "base", "body", "number", "html_url", "PATCH", 65'535},
    }};
    return dialects.at(static_cast<std::size_t>(kind));
}

std::string fitted_body(const Host& host, const std::string& text) {
    std::string body = printable(masked(text));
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

    [[nodiscard]] Json call(const char* method, const std::string& suffix, const Json& body = {}) const {
        const std::string authorization = fmt::format("{} {}", dialect_of(host_.kind).scheme, host_.token);
        HttpRequest request{.method = method, .url = collection() + suffix};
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

    /// Null if there is none.
    [[nodiscard]] Json find_open(const PullRequest& request) const {
        // Gitea cannot filter by branch, and may send shorter pages than it is asked for.
        const int pages = host_.kind == ForgeKind::gitea ? 200 : 1;
        for (int page = 1; page <= pages; ++page) {
            const Json listed = call("GET", query(request, page));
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
        const Dialect& dialect = dialect_of(host.kind);
        const Requests requests(host, send);
        Json fields = Json::object();
        fields[dialect.body] = fitted_body(host, request.body);
        Json answer = requests.find_open(request);
        if (answer.is_null()) {
            // The title is set only on a new request: a person may later reword it, or mark it as a draft.
            fields["title"] = one_line(masked(request.title), 240);
            fields[dialect.head] = request.branch;
            fields[dialect.base] = request.base_branch;
            answer = requests.call("POST", "", fields);
        } else {
            const auto number = member(answer, dialect.number).get<std::int64_t>();
            answer = requests.call(dialect.update, '/' + std::to_string(number), fields);
        }
        const std::string address = one_line(text_member(answer, dialect.url), 2000);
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
