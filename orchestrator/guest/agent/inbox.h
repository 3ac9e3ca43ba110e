#pragma once

#include "base/files.h"
#include "base/text.h"

#include <set>

namespace loops::guest::agent {

/// The messages that the daemon leaves in messages.json while the agent runs.
class Inbox {
public:
    explicit Inbox(const fs::path& task_folder);

    /// The messages that are new and were not among the prompt's comments, worded for the model.
    Strings take_new(std::size_t text_limit);

private:
    fs::path file_;
    std::set<std::string> taken_ids_;
    std::set<std::pair<std::string, std::string>> in_prompt_; // Time and body: these have no id.
};

} // namespace loops::guest::agent
