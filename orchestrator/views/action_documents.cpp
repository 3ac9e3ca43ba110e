#include "base/json.h"
#include "views/documents.h"

namespace loops::views {
namespace {

/// The operation that carries out an action, and the inputs that are already known.
Json action_json(const Action& action) {
    using enum ActionKind;
    std::string_view operation = name_of(action.kind);
    Json arguments{{"id", action.card}};
    if (one_of(action.kind, answer, retry, fix_verify)) {
        operation = "unblock";
    } else if (one_of(action.kind, reassign, reopen)) {
        operation = action.kind == reopen ? "comment" : "assign";
    } else if (action.kind == allow) {
        arguments = {{"host", action.value}, {"job", action.card}};
    } else if (one_of(action.kind, budget, token_budget) && !action.value.empty()) {
        operation = "budget";
        arguments[action.kind == budget ? "usd" : "tokens"] = std::stoll(action.value);
    }
    if (one_of(action.kind, fix_verify, reopen)) {
        arguments[name_of(action.kind)] = true;
    }
    Json json = Json::object();
    json["name"] = name_of(action.kind);
    json["operation"] = operation;
    json["arguments"] = std::move(arguments);
    return json;
}

} // namespace

Json document(const std::vector<Action>& actions) {
    Json list = Json::array();
    std::ranges::transform(actions, std::back_inserter(list), action_json);
    return list;
}

} // namespace loops::views
