#include "forge/client.h"

#include "base/json.h"
#include "base/secrets.h"
#include "base/timestamp.h"

#include <cstdlib>
#include <fmt/core.h>

namespace loops::forge {
namespace {

constexpr int most_redirects = 5;
constexpr int most_pages = 200;
constexpr std::size_t page_size = 100;

/// "https://host:port".
std::string_view origin_in(std::string_view url) { return url.substr(0, url.find('/', url.find("://") + 3)); }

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

Duration wait_asked_in(const HttpReply& reply) {
    const auto seconds = [&](const char* name) {
        return 1s * std::clamp(std::strtol(reply.header(name).c_str(), nullptr, 10), 0L, 1L << 40U);
    };
    if (!reply.header("retry-after").empty()) {
        return seconds("retry-after");
    }
    return reply.header("x-ratelimit-remaining") == "0" ? Time(seconds("x-ratelimit-reset")) - wall_time()
                                                        : 0s;
}

} // namespace

Transport live_transport(const std::stop_token& stop) {
    return [stop](HttpRequest request) {
        request.stop = stop;
        return http_send(request);
    };
}

Client::Client(Host host, Transport send, PollMemory* memory)
    : host_(std::move(host)), send_(std::move(send)), memory_(memory),
      project_url_(host_.api_url + (host_.kind == ForgeKind::gitlab
                                        ? "/projects/" + url_encode(host_.project)
                                        : "/repos/" + replace_all(url_encode(host_.project), "%2F", "/"))) {}

Json Client::get(const std::string& path) { return document_in(exchange({.url = project_url_ + path})); }

Json Client::get_from_root(const std::string& path) {
    return document_in(exchange({.url = host_.api_url + path}));
}

Json Client::list(const std::string& path, const std::string& key) {
    const bool is_gitea = host_.kind == ForgeKind::gitea;
    Json items = Json::array();
    Json previous;
    for (int page = 1; page <= most_pages; ++page) {
        const HttpReply reply = exchange(
            {.url = fmt::format("{}{}{}{}={}&page={}", project_url_, path, contains(path, "?") ? '&' : '?',
                                is_gitea ? "limit" : "per_page", page_size, page)});
        Json found = key.empty() ? document_in(reply) : member(document_in(reply), key);
        const bool has_link = contains(reply.header("link"), "rel=\"next\"");
        // Gitea sends no link to the next page of some lists, and gives others whole for any page.
        if (!found.is_array() || (!found.empty() && !previous.empty() &&
                                  member(found.front(), "id") == member(previous.front(), "id"))) {
            return items;
        }
        items.insert(items.end(), found.begin(), found.end());
        if (is_gitea ? found.empty() : !has_link && found.size() < page_size) {
            return items;
        }
        previous = std::move(found);
    }
    throw Error(fmt::format("{} has more than {} pages of {}", host_.api_url, most_pages, path));
}

Json Client::send(const char* method, const std::string& path, const Json& body) {
    return document_in(exchange({.method = method, .url = project_url_ + path, .body = json_text(body)}));
}

std::string Client::end_of(const std::string& path, Bytes size) {
    std::string kept;
    exchange({.url = project_url_ + path,
              .timeout = 2min,
              .on_body = [&](const HttpReply& head, std::string_view chunk) {
                  kept += head.ok() ? chunk : "";
                  kept.erase(0, kept.size() - std::min<std::size_t>(kept.size(), size));
                  return true;
              }});
    return kept;
}

Json Client::graphql(const std::string& query, const Json& variables) {
    const std::string& api = host_.api_url;
    const Json reply = document_in(
        exchange({.method = "POST",
                  .url = (api.ends_with("/v3") ? api.substr(0, api.size() - 3) : api) + "/graphql",
                  .body = json_text({{"query", query}, {"variables", variables}})}));
    // It refuses with status 200.
    if (const Json& errors = member(reply, "errors"); errors.is_array() && !errors.empty()) {
        throw Error(
            fmt::format("{} refused: {}", api, one_line(masked(text_member(errors.front(), "message")), 500)),
            member(errors.front(), "type") == "RATE_LIMITED" ? ErrorKind::unavailable : ErrorKind::failed);
    }
    return member(reply, "data");
}

HttpReply Client::exchange(HttpRequest request) {
    for (int redirects = 0;; ++redirects) {
        HttpReply reply = send_once(request);
        if (reply.ok()) {
            return reply;
        }
        std::string location = reply.header("location");
        location.insert(0, location.starts_with('/') ? origin_in(request.url) : "");
        // A log lies on another host. Nothing but a plain GET goes there.
        const bool may_follow =
            origin_in(location) == origin_in(host_.api_url) ||
            (request.on_body && origin_in(location).starts_with(host_.api_url.substr(0, 5)));
        if (!one_of(reply.status, 301, 302, 307, 308) || !may_follow || redirects == most_redirects) {
            if (memory_ != nullptr) {
                memory_->asked_to_wait = wait_asked_in(reply);
            }
            throw refusal(reply);
        }
        // Off GitLab, an issue can move to another repository by itself.
        const bool is_of_issue = host_.kind != ForgeKind::gitlab && contains(request.url, "/issues/");
        if (one_of(reply.status, 301, 308) && !is_of_issue) {
            note_move(request.url, location);
        }
        request.url = std::move(location);
    }
}

HttpReply Client::send_once(HttpRequest request) {
    if (origin_in(request.url) == origin_in(host_.api_url)) {
        request.headers = {
            {"Authorization", (host_.kind == ForgeKind::gitea ? "token " : "Bearer ") + host_.token},
            {"Accept", "application/json"},
            {"Content-Type", "application/json"}};
    }
    if (memory_ == nullptr || request.method != "GET" || request.on_body) {
        return send_(std::move(request)).value();
    }
    const std::string url = request.url;
    memory_->replies.insert(memory_->older_replies.extract(url));
    const auto known = memory_->replies.find(url);
    if (known != memory_->replies.end()) {
        request.headers.emplace_back("If-None-Match", known->second.header("etag"));
    }
    HttpReply reply = send_(std::move(request)).value();
    if (reply.status == 304 && known != memory_->replies.end()) {
        // A page can stay the same while a further one begins.
        HttpReply same = known->second;
        if (const std::string link = reply.header("link"); !link.empty()) {
            same.headers.emplace(same.headers.begin(), "link", link);
        }
        return same;
    }
    if (reply.ok() && !reply.header("etag").empty()) {
        memory_->replies[url] = reply;
    }
    return reply;
}

/// GitLab sends on only a GET for a project that has moved, so later calls go straight to the new place.
void Client::note_move(const std::string& from, const std::string& to) {
    const std::string before = from.substr(0, from.find('?'));
    const std::string after = to.substr(0, to.find('?'));
    if (!before.starts_with(project_url_) || !after.starts_with(host_.api_url + '/')) {
        return;
    }
    if (const std::string path = before.substr(project_url_.size()); after.ends_with(path)) {
        project_url_ = after.substr(0, after.size() - path.size());
        has_moved_ = true;
    }
}

Json Client::document_in(const HttpReply& reply) const {
    auto parsed = parse_json(reply.body);
    if (!parsed) {
        throw Error(host_.api_url + " did not answer in JSON: check `api_url` under `forges`");
    }
    return std::move(*parsed);
}

Error Client::refusal(const HttpReply& reply) const {
    const std::string complaint = complaint_in(reply.body);
    const std::string message = fmt::format("{} answered {}: {}", host_.api_url, reply.status, complaint);
    // GitHub's secondary limit may be told by its words alone.
    if (reply.status >= 500 || reply.status == 429 || !reply.header("retry-after").empty() ||
        (reply.status == 403 &&
         (reply.header("x-ratelimit-remaining") == "0" || contains(lower(complaint), "rate limit")))) {
        return Error(message, ErrorKind::unavailable);
    }
    if (!one_of(reply.status, 401, 403, 404, 410)) {
        return Error(message);
    }
    const ErrorKind kind = reply.status >= 404 ? ErrorKind::not_found : ErrorKind::forbidden;
    return Error(fmt::format("{}\nCheck that {} is still valid and has the rights that it needs in {}.",
                             message, host_.token_env, host_.project),
                 reply.status == 401 ? ErrorKind::failed : kind);
}

std::int64_t number_member(const Json& object, std::string_view key) {
    const Json& value = member(object, key);
    return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

Time time_member(const Json& object, std::string_view key) {
    return parse_timestamp(text_member(object, key)).value_or(Time{});
}

} // namespace loops::forge
