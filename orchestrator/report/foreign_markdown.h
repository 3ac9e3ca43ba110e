#pragma once

// Markdown that was written outside: by agents for a forge, and on a forge for agents.

#include <string>
#include <string_view>

namespace loops::report {

/// An agent's Markdown, which renders as it was meant but notifies nobody, closes nothing, loads no image,
/// holds no HTML and leaves nothing open for the text after it. It ends in a blank line, or is "".
std::string md_from_agent(std::string_view text, std::size_t size);

/// Without zero-width and direction marks, variation selectors and tag characters.
std::string without_invisible(std::string_view text);

/// Markdown without what a reader of the rendered page would not see: HTML comments and tags, link
/// definitions, titles of links, the text behind images, and invisible characters.
std::string visible_markdown(std::string_view text);

} // namespace loops::report
