#pragma once

#include "base/files.h"
#include "llm/chat.h"

namespace loops::decomposer {

/// The planner's tools: list, search and read one commit of a mirror. They run in the daemon, so they touch
/// no file but git's objects, and search for plain text only.
class Browser {
public:
    /// `budget` is the most text that all calls together may give.
    Browser(fs::path mirror, CommitId commit, std::size_t budget)
        : mirror_(std::move(mirror)), commit_(std::move(commit)), left_(budget) {}

    static std::vector<llm::ChatTool> tools();

    /// A faulty call gives a failed result. Throws if the mirror cannot be read.
    llm::ToolResult run(const llm::ToolCall& call);

    [[nodiscard]] bool is_spent() const { return left_ == 0 || calls_ >= most_calls; }

    static constexpr int most_calls = 40;

private:
    [[nodiscard]] std::string answer(const llm::ToolCall& call, std::size_t limit) const;
    [[nodiscard]] std::string list(const std::string& folder, std::size_t limit) const;
    [[nodiscard]] std::string search(const std::string& text, const std::string& within,
                                     std::size_t limit) const;

    fs::path mirror_;
    CommitId commit_;
    std::size_t left_;
    int calls_ = 0;
};

} // namespace loops::decomposer
