#pragma once

#include "guest/agent/effects.h"
#include "llm/chat.h"

namespace loops::guest::agent {

/// The run as plain text for a person, with long arguments and output shortened. Its latest part is
/// kept, to stand in for a conversation that no longer fits the window.
class Transcript {
public:
    explicit Transcript(const Effects& effects) : effects_(effects) {}

    void add(std::string_view text);
    void add(const llm::ToolCall& call);
    void add(const llm::ToolResult& result);

    [[nodiscard]] std::string_view latest(std::size_t size) const { return tail(kept_, size); }

private:
    const Effects& effects_;
    std::string kept_;
};

} // namespace loops::guest::agent
