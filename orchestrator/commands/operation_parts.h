#pragma once

// The parts of the table of operations, and what they share.

#include "commands/operations.h"
#include "store/transaction.h"

namespace loops::commands {

std::vector<Operation> reading_operations();
std::vector<Operation> diff_operations();
std::vector<Operation> work_operations();
std::vector<Operation> steering_operations();
std::vector<Operation> task_operations();
std::vector<Operation> limit_operations();
std::vector<Operation> role_operations();

inline Operation operation(const char* name, const char* summary, Impact impact, std::vector<Input> inputs,
                           Json (*run)(Store&, const Json&)) {
    return {name, summary, impact, std::move(inputs), run};
}

inline Input needed(Input input) {
    input.required = true;
    return input;
}

inline Input card_input() {
    return needed({"id", "A job or task: any unique prefix of its id, or a job's name"});
}
inline Input job_input() { return needed({"id", "Any unique prefix of a job's id, or its name"}); }
inline Input task_input() { return needed({"id", "Any unique prefix of a task's id"}); }
inline Input title_input() { return {"title", "What to do, in a line"}; }
inline Input body_input() { return {"body", "The request in full"}; }
inline Input priority_input() { return {"priority", "low, medium, high or critical"}; }

/// The card that the input `key` names. Throws if there is none.
CardId given_card(Store& store, const Json& given, const char* key = "id");

/// Throws unless it is from 1 to `most`.
std::size_t given_count(const Json& given, const char* key, std::size_t usual, std::size_t most);

std::optional<std::string> given_text(const Json& given, const char* key);

using Decision = std::function<policy::Steered(const JobWork&, const CardId&, Reply&)>;
/// Saves what `decide` makes of the given card, in one transaction. `note` is for the cards' history.
Json steer(Store& store, const Json& given, const std::string& note, const Decision& decide);

} // namespace loops::commands
