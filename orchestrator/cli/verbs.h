#pragma once

// The commands as data. The parser and the help are made from this table alone.

#include "base/text.h"

#include <cstdint>
#include <functional>
#include <map>

namespace loops::cli {

enum class Exit : std::uint8_t { success, failure, bad_input, needs_person };

enum class Takes : std::uint8_t {
    word,          // A positional argument.
    optional_word, // A positional argument that may be left out.
    nothing,       // A flag.
    value,
    values, // An option that may be repeated.
};

struct Parameter {
    std::string name; // "ID" for a positional one, else "--follow".
    Takes takes = Takes::word;
    std::string help;
    std::string value_name; // "TEXT".
    std::string short_name; // "-f".
};

/// What was given, by the parameter's name.
struct Arguments {
    std::map<std::string, Strings> given;

    [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
    [[nodiscard]] Strings all(const std::string& name) const {
        return has(name) ? given.at(name) : Strings{};
    }
    /// The last value, or "".
    [[nodiscard]] std::string text(const std::string& name) const {
        return has(name) ? given.at(name).back() : "";
    }
};

struct Verb {
    std::string name; // One word, or two: "image build".
    std::string summary;
    std::vector<Parameter> parameters;
    std::function<Exit(const Arguments&)> run; // Throws an Error on failure.
    std::string group;                         // Its heading in the help.
};

/// In the order of the help.
const std::vector<Verb>& verbs();

/// Taken before or after any command.
const std::vector<Parameter>& common_parameters();

// The parts of the table. Each is in NAME_commands.cpp, beside its handlers.
std::vector<Verb> setup_verbs();
std::vector<Verb> work_verbs();
std::vector<Verb> read_verbs();
std::vector<Verb> steer_verbs();
std::vector<Verb> session_verbs();
std::vector<Verb> upkeep_verbs();
std::vector<Verb> reference_verbs();
Verb init_verb();  // One of `setup_verbs`, in init_command.cpp.
Verb trial_verb(); // One of `setup_verbs`, in trial_command.cpp.
std::vector<Verb> settings_verbs();
Verb diff_verb();  // One of `read_verbs`, in diff_command.cpp.
Verb inbox_verb(); // One of `read_verbs`, in inbox_command.cpp.

} // namespace loops::cli
