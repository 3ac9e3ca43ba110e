#pragma once

#include "guest/agent/arguments.h"
#include "guest/agent/assignment.h"
#include "guest/agent/effects.h"
#include "guest/agent/own_check.h"
#include "guest/agent/shell.h"
#include "llm/chat.h"

namespace loops::guest::agent {

/// Carries out the model's calls in the workspace.
class Tools {
public:
    Tools(const Assignment& assignment, const Effects& effects) : given_(assignment), effects_(effects) {}

    /// Whatever goes wrong becomes a failed result for the model to read. Throws only if safe
    /// mode cannot be asked about a command, or the record of a check's files cannot be written.
    llm::ToolResult run(const llm::ToolCall& call);

    /// Writes the result file, or says why the work is not finished yet.
    Result<void> conclude(const AgentResult& result);

    /// Whether there is a result, however it was written.
    [[nodiscard]] bool concluded() const { return fs::exists(given_.result_file); }

private:
    std::string dispatch(const llm::ToolCall& call);
    std::string bash(const Arguments& arguments);
    [[nodiscard]] std::string read(const Arguments& arguments) const;
    std::string edit(const Arguments& arguments);
    std::string write(const Arguments& arguments);
    std::string note(const Arguments& arguments);

    [[nodiscard]] fs::path path_in(const Arguments& arguments) const;
    [[nodiscard]] ShellOutcome shell(const std::string& script, Duration timeout) const;
    Result<void> check_work();

    const Assignment& given_;
    const Effects& effects_;
    OwnCheck own_check_{given_};
    int failed_checks_ = 0;
    std::size_t notes_ = 0;
    bool edited_ = false; // By `edit` or `write`, and not yet pointed out to the model.
};

} // namespace loops::guest::agent
