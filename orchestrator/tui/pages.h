#pragma once

// The content of the tabs and of the help.

#include "tui/state.h"

namespace loops::tui {

constexpr Bytes max_shown_patch = 2 * mib;

void add_text(Page& page, std::string_view text, int width, Tone tone = Tone::plain);

Page card_page(const views::Detail& detail, int width);
Page diff_page(std::string_view patch, int width);

/// `log` is the loop's log in Markdown.
Page loop_page(const views::JobView& job, std::string_view log, int width);

Page help_page();

} // namespace loops::tui
