#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

namespace loops::cli {

enum class Echo : std::uint8_t { on, off };

/// Whether a person can see a question and answer it.
bool is_on_terminal();

/// Prints `prompt`, and reads a line from the terminal. Empty at the end of input, and after a stop.
std::optional<std::string> typed_line(const std::string& prompt, Echo echo, const std::stop_token& stop);

/// Drops what has been typed or pasted and not yet read.
void drop_typed_ahead();

} // namespace loops::cli
