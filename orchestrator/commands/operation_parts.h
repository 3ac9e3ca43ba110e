#pragma once

// The parts of the table of operations, and what they share.

#include "commands/operations.h"

namespace loops::commands {

std::vector<Operation> reading_operations();
std::vector<Operation> work_operations();
std::vector<Operation> steering_operations();
std::vector<Operation> role_operations();

inline Input needed(Input input) {
    input.required = true;
    return input;
}

inline Input card_input() {
    return needed({"id", "A job or task: any unique prefix of its id, or a job's name"});
}
inline Input title_input() { return {"title", "What to do, in a line"}; }
inline Input body_input() { return {"body", "The request in full"}; }
inline Input priority_input() { return {"priority", "low, medium, high or critical"}; }

/// The card that the input `key` names. Throws a Refusal if there is none.
CardId given_card(Store& store, const Json& given, const char* key = "id");

std::optional<std::string> given_text(const Json& given, const char* key);

} // namespace loops::commands
