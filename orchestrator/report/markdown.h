#pragma once

// Text from users, models and agents, made to stay text in Markdown and Mermaid. Secrets are masked.

#include "base/text.h"

namespace loops::report {

/// One line of about `size` bytes at most. Only plain code spans keep their meaning.
std::string md_text(std::string_view text, std::size_t size = 400);

/// One line in a code span.
std::string md_code(std::string_view text);

/// Several lines as a block quote, ending in a blank line; "" for no text.
std::string md_quote(std::string_view text, std::size_t size);

/// A program's output as a code block, ending in a blank line; "" for none. It keeps the last `size` bytes.
std::string md_output(std::string_view text, std::size_t size);

/// A list of items that are Markdown already, ending in a blank line. Items past `limit` are counted.
std::string md_list(const Strings& items, std::size_t limit = 100);

/// A table of cells that are Markdown already, padded so that it reads well in a terminal too. The
/// first row is the heading.
std::string md_table(std::vector<Strings> rows);

/// A heading and its content; "" if there is no content.
std::string md_section(std::string_view heading, const std::string& content);

/// For use between double quotes.
std::string mermaid_text(std::string_view text, std::size_t size);

/// Pads every cell to the width of its column, counted in a terminal's cells.
void pad_columns(std::vector<Strings>& rows);

} // namespace loops::report
