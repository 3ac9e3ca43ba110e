#include "gateway/attempt_server.h"

#include "gateway/model_call.h"
#include "llm/request.h"

#include <fmt/core.h>

namespace loops::gateway {
namespace {

constexpr net::Limits sandbox_limits{
    .connections = 96, .head_size = 32 * kib, .head_time = 5min, .body_time = 2min, .stall = 2min};
constexpr Bytes max_bodies_held = 64 * mib;
constexpr Bytes least_body_share = 4 * mib; // This lets sixteen calls run at once, at most.

/// Takes the same time wherever the two differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
    unsigned difference = given.size() == secret.size() && !secret.empty() ? 0 : 1;
    for (std::size_t i = 0; i < std::min(given.size(), secret.size()); ++i) {
        difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
    }
    return difference == 0;
}

std::optional<llm::Route> route_of(const RequestHead& head, std::string_view target) {
    const bool plain = std::ranges::all_of(target, [](char letter) { return letter > ' ' && letter <= '~'; });
    return plain && head.method == "POST" ? enum_named<llm::Route>(target.substr(0, target.find('?')))
                                          : std::nullopt;
}

} // namespace

AttemptServer::AttemptServer(Meter& meter, Grant grant)
    : meter_(meter), grant_(std::move(grant)), body_bytes_(max_bodies_held),
      server_(grant_.socket, {"gateway, attempt " + grant_.payer.attempt, sandbox_limits,
                              std::bind_front(&AttemptServer::serve, this)}) {}

void AttemptServer::serve(Connection& client, const Result<RequestHead>& head) {
    if (!head) {
        client.reply(text_reply(head.error().kind() == ErrorKind::bad_input ? 431 : 400,
                                "cannot read the HTTP request: " + head.error().message()));
    } else if (head->target.starts_with('/')) {
        serve_api(client, *head, head->target);
    } else if (const auto destination = destination_of(*head); !destination) {
        client.reply(text_reply(400, "the proxy takes CONNECT HOST:PORT, or an http:// URL"));
    } else if (destination->endpoint.is_loopback() &&
               (route_of(*head, destination->path) || destination->path.starts_with(git_route)) &&
               (has_token(*head) ||
                !policy::allows_host(meter_.allowlist(grant_.payer.job), destination->endpoint))) {
        // A client that ignores NO_PROXY sends its model calls to the same port as a proxy's.
        serve_api(client, *head, destination->path);
    } else {
        if (grant_.on_host) {
            grant_.on_host(destination->endpoint.entry());
        }
        serve_proxy(meter_, grant_.payer, client, *head, *destination);
    }
}

bool AttemptServer::has_token(const RequestHead& head) const {
    constexpr std::string_view scheme = "bearer ";
    const std::string authorization = head.header("authorization");
    return is_same_secret(head.header("x-api-key"), grant_.token) ||
           (lower(authorization).starts_with(scheme) &&
            is_same_secret(trim(std::string_view(authorization).substr(scheme.size())), grant_.token));
}

void AttemptServer::serve_api(Connection& client, const RequestHead& head, const std::string& target) {
    const auto query = std::min(target.find('?'), target.size());
    const auto route = route_of(head, target);
    if (target.starts_with(git_route)) {
        const auto memory = body_bytes_.take(least_body_share, client.stop_token());
        serve_git_fetch(meter_, grant_.payer, client, head, target);
    } else if (route && has_token(head)) {
        serve_model(client, head, *route, target.substr(query));
    } else if (head.method == "POST" && target == screening_path && has_token(head)) {
        const auto turn = body_bytes_.take(least_body_share, client.stop_token());
        client.reply(screen_command(meter_, grant_.payer, client));
    } else if (route) {
        const char* reason =
            "the key is not this attempt's token, which is in ANTHROPIC_API_KEY and OPENAI_API_KEY";
        client.reply(refuse_call(meter_, grant_.payer, *route, 401, reason));
    } else {
        const std::string reason = fmt::format(
            "{} is not served: only POST to {}, {} and {} is",
            one_line(head.method + ' ' + target.substr(0, query), 80), name_of(llm::Route::messages),
            name_of(llm::Route::completions), name_of(llm::Route::responses));
        // A request with no token is only a program testing its connection, so no refusal is recorded.
        client.reply(has_token(head) ? refuse_call(meter_, grant_.payer, llm::Route::messages, 404, reason)
                                     : llm::error_reply(llm::Route::messages, 404, reason));
    }
}

void AttemptServer::serve_model(Connection& client, const RequestHead& head, llm::Route route,
                                const std::string& query) {
    const auto config = meter_.config();
    const Role* role = config->role(grant_.payer.role);
    if (role == nullptr) {
        const std::string& name = grant_.payer.role;
        const auto reason = name.empty() ? "a check has no model" : "the role " + name + " no longer exists";
        client.reply(refuse_call(meter_, grant_.payer, route, 403, reason));
        return;
    }
    const Bytes size =
        std::clamp(head.length.value_or(llm::max_request_size), least_body_share, llm::max_request_size);
    const auto memory = body_bytes_.take(size, client.stop_token());
    auto body = memory ? client.read_body(llm::max_request_size)
                       : Error("the attempt has ended", ErrorKind::incomplete);
    if (!body) {
        const std::string reason = "cannot read the request: " + body.error().message();
        const bool is_too_large = body.error().kind() == ErrorKind::bad_input;
        client.reply(is_too_large ? refuse_call(meter_, grant_.payer, route, 413, reason)
                                  : llm::error_reply(route, 400, reason));
        return;
    }
    CallRequest call{.payer = grant_.payer,
                     .model = grant_.model.empty() ? config->model_of(*role) : grant_.model,
                     .role = role,
                     .patience = grant_.patience,
                     .route = route,
                     .query = query,
                     .headers = head.headers,
                     .body = std::move(*body),
                     .stop = client.stop_token(),
                     .on_stream = std::bind_front(&Connection::stream, &client),
                     .abandoned = [&] { return client.has_hung_up(); }};
    const CallResult result = make_call(meter_, std::move(call));
    if (client.is_streaming()) {
        client.end_stream(!result.broken);
    } else {
        client.reply(result.reply);
    }
}

} // namespace loops::gateway
