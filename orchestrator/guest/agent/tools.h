#pragma once

#include "guest/agent/assignment.h"
#include "guest/agent/effects.h"
#include "guest/agent/instructions.h"
#include "guest/agent/own_check.h"
#include "guest/agent/shell.h"
#include "llm/chat.h"
#include "llm/chat_arguments.h"

namespace loops::guest::agent {

/// Carries out the model's calls in the workspace.
class Tools {
public:
    Tools(const Assignment& assignment, const Effects& effects, Instructions& instructions)
        : given_(assignment), effects_(effects), instructions_(instructions) {}

    /// Whatever goes wrong becomes a failed result for the model to read. Throws only if safe
    /// mode cannot be asked about a command, or the record of a check's files cannot be written.
    llm::ToolResult run(const llm::ToolCall& call);

    /// The images that `read` has opened since the last call.
    std::vector<llm::ChatImage> take_images() { return std::exchange(images_, {}); }

    /// Writes the result file, or says why the work is not finished yet.
    Result<void> conclude(const AgentResult& result);

    /// Whether there is a result, however it was written.
    [[nodiscard]] bool concluded() const { return fs::exists(given_.result_file); }

private:
    std::string dispatch(const llm::ToolCall& call);
    std::string bash(const llm::Arguments& arguments);
    std::string read(const llm::Arguments& arguments);
    std::string edit(const llm::Arguments& arguments);
    std::string write(const llm::Arguments& arguments);
    std::string note(const llm::Arguments& arguments);

    [[nodiscard]] fs::path path_in(const llm::Arguments& arguments) const;
    [[nodiscard]] ShellOutcome shell(const std::string& script, Duration timeout) const;
    Result<void> check_work();

    const Assignment& given_;
    const Effects& effects_;
    Instructions& instructions_;
    std::vector<llm::ChatImage> images_;
    OwnCheck own_check_{given_};
    int failed_checks_ = 0;
    std::size_t notes_ = 0;
    bool edited_ = false; // Set by `edit` and `write`, until the model has been told of it.
};

} // namespace loops::guest::agent
