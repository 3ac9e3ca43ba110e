#pragma once

#include "model/settings.h"

namespace loops::inline model {

/// Dotted paths into a JSON event, each with the text that must stand there.
using EventPattern = std::map<std::string, std::string>;

/// How events of one kind read in a transcript.
struct TranscriptRule {
    EventPattern when;
    std::string show; // Text with {{PATH}} in it.
    std::string each; // The path of a list whose items are events in their turn.
};

/// An event that ends the agent's run.
struct ResultRule {
    EventPattern when;
    bool failed = false;
    std::string summary; // Text with {{PATH}} in it.
};

/// How to run somebody's agent program: config/agents/NAME.yaml.
struct Preset {
    std::string layer;      // images/NAME, built onto the job's image; "" for none.
    std::optional<Api> api; // The only one that it speaks.

    // These hold {{PLACEHOLDER}}s.
    Strings command;
    Variables env;
    std::map<std::string, std::string> files; // By their paths in HOME.

    // In each list, the first rule that fits decides.
    std::vector<TranscriptRule> transcript;
    std::vector<ResultRule> results;
    std::string result_file; // A JSON document in /task/out that `results` reads in place of stdout.
};

} // namespace loops::inline model
