#include "web/routes.h"

#include "base/json.h"
#include "base/log.h"
#include "commands/operations.h"
#include "views/documents.h"
#include "web/metrics.h"
#include "web/pages.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::web {
namespace {

using commands::InputType;

struct Call {
    const Request& request;
    const Home& home;
    Streams& streams;
};

Response alive(const Call& /*call*/) { return json_response(Json::object({{"ok", true}})); }

Response metrics(const Call& call) {
    Store store(call.home);
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = metrics_text(views::status(store, false)) + counters_text(store.board())};
}

Response health(const Call& call) {
    return json_response(views::document(upkeep::health(call.home, true, wall_time())));
}

/// A value that is not of `type` stays text, so that the operation refuses it in its own words.
Json query_value(const std::string& text, InputType type) {
    if (type == InputType::flag && one_of(text, "true", "1", "", "false", "0")) {
        return !one_of(text, "false", "0");
    }
    std::int64_t number = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    return type == InputType::whole && error == std::errc{} && end == last ? Json(number) : Json(text);
}

Response events(const Call& call) {
    auto query = call.request.query;
    if (const std::string resumed = call.request.header("last-event-id"); !resumed.empty()) {
        query["cursor"] = resumed;
    }
    const Json cursor = query.contains("cursor") ? query_value(query["cursor"], InputType::whole) : Json();
    const Json follow = query_value(query["follow"], InputType::flag);
    const auto start = cursor.is_number() ? std::optional(cursor.get<std::int64_t>()) : std::nullopt;
    if (cursor.is_string() || start.value_or(0) < 0 || !follow.is_boolean()) {
        throw bad_input("cursor is a whole number, and follow is true or false");
    }
    const auto stream = [&home = call.home, &streams = call.streams, start, follows = follow.get<bool>()](
                            const Send& send) { streams.serve(home, start, follows, send); };
    return {.type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}, .stream = stream};
}

struct Route {
    std::string_view method;
    std::string_view path;      // A part in braces is an input.
    std::string_view operation; // Used only if `answer` is null.
    Response (*answer)(const Call&) = nullptr;
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/healthz", "", alive},
    {"GET", "/metrics", "", metrics},
    {"GET", "/api/health", "", health},
    {"GET", "/api/events", "", events},
    {"GET", "/api/status", "status"},
    {"GET", "/api/cards/{id}", "show"},
    {"GET", "/api/cards/{id}/summary", "summary"},
    {"GET", "/api/cards/{id}/diff", "diff"},
    {"GET", "/api/cards/{id}/changes", "changes"},
    {"GET", "/api/cards/{id}/file", "file"},
    {"GET", "/api/cards/{id}/logs", "logs"},
    {"GET", "/api/attempts", "attempts"},
    {"GET", "/api/attempts/{id}/log", "log"},
    {"GET", "/api/attempts/{id}/context", "context"},
    {"GET", "/api/logs", "search_logs"},
    {"GET", "/api/cost", "cost"},
    {"GET", "/api/handoffs", "handoffs"},
    {"GET", "/api/roles", "roles"},
    {"GET", "/api/roles/{name}", "role"},
    {"PUT", "/api/roles/{name}", "save_role"},
    {"GET", "/api/settings", "settings"},
    {"PUT", "/api/settings", "save_settings"},
    {"POST", "/api/check", "check"},
    {"POST", "/api/submit", "submit"},
    {"POST", "/api/add", "add"},
    {"POST", "/api/cards/{id}/unblock", "unblock"},
    {"POST", "/api/cards/{id}/retry", "unblock"},
    {"POST", "/api/cards/{id}/comment", "comment"},
    {"POST", "/api/cards/{id}/skip", "skip"},
    {"POST", "/api/cards/{id}/cancel", "cancel"},
    {"POST", "/api/cards/{id}/assign", "assign"},
    {"POST", "/api/cards/{id}/run-next", "run_next"},
    {"POST", "/api/cards/{id}/edit", "edit"},
    {"POST", "/api/cards/{id}/add-task", "add_task"},
    {"POST", "/api/cards/{id}/duplicate", "duplicate"},
    {"POST", "/api/cards/{id}/approve", "approve"},
    {"POST", "/api/cards/{id}/budget", "budget"},
    {"POST", "/api/cards/{id}/sync", "sync"},
    {"POST", "/api/cards/{id}/archive", "archive"},
    {"POST", "/api/cards/{id}/unarchive", "unarchive"},
    {"POST", "/api/cards/{id}/remove", "remove"},
    {"POST", "/api/allow", "allow"},
    {"POST", "/api/pause", "pause"},
    {"POST", "/api/resume", "resume"},
});

using PathInputs = std::map<std::string, std::string>;

std::optional<PathInputs> match_path(std::string_view pattern, const Strings& parts) {
    const Strings wanted = split(pattern, '/');
    if (wanted.size() != parts.size()) {
        return std::nullopt;
    }
    PathInputs inputs;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (wanted[i].starts_with('{') && !parts[i].empty()) {
            inputs[wanted[i].substr(1, wanted[i].size() - 2)] = parts[i];
        } else if (wanted[i] != parts[i]) {
            return std::nullopt;
        }
    }
    return inputs;
}

Json inputs_of(const Request& request, const commands::Operation& operation, const PathInputs& in_path) {
    if (request.method != "GET" && !request.query.empty()) {
        throw bad_input("this takes its inputs as JSON in the body, not in the query");
    }
    if (!operation.inputs.empty() && operation.inputs.front().name == "spec") {
        return Json::object({{"spec", request.body}});
    }
    const auto body =
        trim(request.body).empty() ? Result<Json>(Json::object()) : commands::parse_request(request.body);
    if (!body || !body->is_object()) {
        throw bad_input("the body must be a JSON object" +
                        (body ? "" : ": " + one_line(body.error().message())));
    }
    Json given = *body;
    for (const auto& [name, text] : request.query) {
        const auto input = std::ranges::find(operation.inputs, name, &commands::Input::name);
        given[name] = input == operation.inputs.end() ? Json(text) : query_value(text, input->type);
    }
    for (const auto& [name, text] : in_path) {
        given[name] = text;
    }
    return given;
}

Response route(const Call& call) {
    const Request& request = call.request;
    const Strings parts = split(request.path, '/');
    Strings methods;
    for (const Route& entry : routes) {
        const auto in_path = match_path(entry.path, parts);
        if (in_path && entry.method != request.method) {
            methods.emplace_back(entry.method);
        } else if (in_path && entry.answer != nullptr) {
            return entry.answer(call);
        } else if (in_path) {
            const commands::Operation& operation = commands::operation_named(entry.operation);
            return json_response(
                commands::perform(operation, call.home, inputs_of(request, operation, *in_path)));
        }
    }
    if (methods.empty()) {
        return request.path.starts_with("/api/") ? error_response(404, "there is no such route")
                                                 : page_response(request);
    }
    Response refusal = error_response(405, "this route takes " + join(methods, " or "));
    refusal.headers["Allow"] = join(methods, ", ");
    return refusal;
}

} // namespace

Response json_response(const Json& document, int status) {
    return {status, "application/json", json_text(document)};
}

Response error_response(int status, std::string_view message) {
    return json_response(Json::object({{"error", views::sendable(message)}}), status);
}

Response respond(const Request& request, const Home& home, const Access& access, Streams& streams) {
    if (const auto site = check_site(request, access); !site) {
        return error_response(403, site.error().message());
    }
    if (!request.path.starts_with('/')) {
        return error_response(400, "a path begins with a slash");
    }
    if ((request.path.starts_with("/api/") || request.path.starts_with("/metrics")) &&
        !has_token(request, access)) {
        Response refusal =
            error_response(401, "send Authorization: Bearer with LOOPS_TOKEN, or the text of state/token");
        refusal.headers["WWW-Authenticate"] = "Bearer";
        return refusal;
    }
    const auto response = guarded([&] { return route({request, home, streams}); });
    if (response) {
        return *response;
    }
    const Error& error = response.error();
    if (error.is_users_fault()) {
        const std::map<ErrorKind, int> statuses{
            {ErrorKind::forbidden, 403}, {ErrorKind::not_found, 404}, {ErrorKind::stale, 409}};
        const auto found = statuses.find(error.kind());
        return error_response(found == statuses.end() ? 400 : found->second, error.message());
    }
    log_warning(fmt::format("{} {}: {}", request.method, one_line(request.path), error.message()));
    return error_response(503, error.message());
}

} // namespace loops::web
