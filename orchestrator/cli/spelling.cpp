#include "cli/spelling.h"

#include "base/json.h"
#include "cli/inputs.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

using commands::Input;
using commands::InputType;

/// What people write, as against ids, names and commands.
bool is_prose(const Input& input) { return one_of(input.name, "title", "body", "text", "message"); }

std::string input_help(const Input& input) {
    if (input.type == InputType::texts) {
        return input.help + "; may be repeated";
    }
    return is_prose(input) ? input.help + "; - reads stdin" : input.help;
}

Parameter option_for(const Input& input) {
    static const std::map<std::string, std::string> value_names{
        {"after", "JOB"},     {"base_branch", "BRANCH"}, {"budget_usd", "USD"}, {"issue", "URL"},
        {"job", "JOB"},       {"name", "NAME"},          {"priority", "LEVEL"}, {"repo", "URL"},
        {"role", "ROLE"},     {"tip", "COMMIT"},         {"setup", "COMMAND"},  {"until", "COMMAND"},
        {"verify", "COMMAND"}};
    // These two are shorter on the command line.
    const bool is_shortened = one_of(input.name, "base_branch", "budget_usd");
    const std::string name = "--" + (is_shortened ? input.name.substr(0, input.name.find('_'))
                                                  : replace_all(input.name, "_", "-"));
    if (input.type == InputType::flag) {
        return {name, Takes::nothing, input.help};
    }
    return {name, input.type == InputType::texts ? Takes::values : Takes::value, input_help(input),
            is_prose(input) ? "TEXT" : value_names.at(input.name), input.name == "message" ? "-m" : ""};
}

Json value_for(const Input& input, const std::string& name, const Arguments& arguments) {
    switch (input.type) {
    case InputType::flag: return true;
    case InputType::number: return commands::parse_cap(arguments.text(name), false).value().usd.value();
    case InputType::texts: return arguments.all(name);
    default: return is_prose(input) ? text_of(arguments, name) : optional_value(arguments, name);
    }
}

} // namespace

std::vector<Parameter> parameters_of(const commands::Operation& operation, const Strings& words) {
    std::vector<Parameter> parameters;
    parameters.reserve(operation.inputs.size());
    for (std::size_t word = 0; const Input& input : operation.inputs) {
        const bool is_word =
            input.required || (parameters.empty() &&
                               std::ranges::none_of(operation.inputs, &Input::required) && !words.empty());
        parameters.push_back(is_word ? Parameter{words.at(word++),
                                                 input.required ? Takes::word : Takes::optional_word,
                                                 input_help(input)}
                                     : option_for(input));
    }
    return parameters;
}

Json inputs_of(const commands::Operation& operation, const std::vector<Parameter>& parameters,
               const Arguments& arguments) {
    Strings from_stdin;
    for (std::size_t at = 0; at < parameters.size(); ++at) {
        if (is_prose(operation.inputs.at(at)) && arguments.text(parameters[at].name) == "-") {
            from_stdin.push_back(parameters[at].name);
        }
    }
    if (from_stdin.size() > 1) {
        throw bad_input(fmt::format("stdin can give {}, not both", join(from_stdin, " or ")));
    }
    Json inputs = Json::object();
    for (std::size_t at = 0; at < parameters.size(); ++at) {
        if (const std::string& name = parameters[at].name; arguments.has(name)) {
            inputs[operation.inputs[at].name] = value_for(operation.inputs[at], name, arguments);
        }
    }
    return inputs;
}

Parameter card_word() { return parameters_of(commands::operation_named("show"), {"ID"}).front(); }

} // namespace loops::cli
