#include "cli/help.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

std::string help_entry(std::string_view term, std::string_view meaning) {
    return fmt::format("  {:<21} {}\n", term, meaning);
}

std::string synopsis_of(const Verb& verb) {
    std::string text = verb.name;
    for (const Parameter& parameter : verb.parameters) {
        if (parameter.takes == Takes::word) {
            text += ' ' + parameter.name;
        } else if (parameter.takes == Takes::optional_word) {
            text += " [" + parameter.name + ']';
        }
    }
    return text;
}

std::string parameter_entries(const std::vector<Parameter>& parameters) {
    std::string text;
    for (const Parameter& parameter : parameters) {
        text += help_entry(term_of(parameter), parameter.help);
    }
    return text;
}

} // namespace

std::string usage_of(const Verb& verb) { return fmt::format("loops {} [options]", synopsis_of(verb)); }

std::string term_of(const Parameter& parameter) {
    const std::string lead = parameter.short_name.empty() ? "" : parameter.short_name + ", ";
    return lead + parameter.name + (parameter.value_name.empty() ? "" : ' ' + parameter.value_name);
}

std::string help_of(const Verb& verb) {
    return fmt::format("Usage: {}\n\n{}.\n\n{}{}", usage_of(verb), verb.summary,
                       parameter_entries(verb.parameters), parameter_entries(common_parameters()));
}

std::string general_help() {
    std::string text = "Usage: loops COMMAND [options]\n\n"
                       "Runs coding agents in sandboxes, and lands their verified work on a branch.\n";
    std::string group;
    for (const Verb& verb : verbs()) {
        if (verb.group != group) {
            group = verb.group;
            text += fmt::format("\n{}:\n", group);
        }
        text += help_entry(synopsis_of(verb), verb.summary);
    }
    return text + "\nOptions:\n" + parameter_entries(common_parameters()) +
           help_entry("-h, --help", "Show this help, or after a command its own") +
           help_entry("--version", "Show the version") +
           "\nExit codes: 0 success, 1 failure, 2 bad input or usage, 3 the job needs a person.\n";
}

} // namespace loops::cli
