#pragma once

#include "model/task.h"

// A forge acts on commit messages and pull requests: it notifies each @name, and closes the issue that
// follows a word such as "fixes". Only a person's words may do that.
namespace loops::inline model {

/// Printable text in which "fixes #12" reads "fixes (#12)", and an invisible word joiner follows the @ of a
/// name.
std::string inert_text(std::string_view text);

/// The task with all that a model or an agent wrote of it made inert.
Task with_inert_words(Task task);

} // namespace loops::inline model
