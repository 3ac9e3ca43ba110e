#pragma once

#include "model/config.h"
#include "model/home.h"

#include <stop_token>

namespace loops::gateway {

/// What came of one tiny call with a tool.
struct ModelTrial {
    enum class End : std::uint8_t { called_the_tool, called_no_tool, capped, failed };

    End end = End::failed;
    std::string words; // The cause and the mend, unless it called the tool.
    Strings dropped;   // The parts of the request that the provider refused, and that a run does without.
    bool refused_the_key = false;
};

/// Tries each model at once, as the built-in agent would call it. The calls are metered on the board of
/// `home`. They pass any pause and begin none, so this is safe beside a daemon.
std::map<std::string, ModelTrial> try_models(const Home& home, const Config& config,
                                             const std::set<std::string>& models,
                                             const std::stop_token& stop = {});

} // namespace loops::gateway
