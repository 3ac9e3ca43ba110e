#pragma once

// The content of the tabs and of the help.

#include "tui/state.h"
#include "views/diffs.h"

namespace loops::tui {

constexpr Bytes max_shown_patch = 2 * mib;

void add_text(Page& page, std::string_view text, int width, Tone tone = Tone::plain);

Page card_page(const views::Detail& detail, int width);
/// The list of the files, and then the patch.
Page diff_page(const std::vector<views::ChangedFile>& files, const views::Diff& diff, int width);

/// `log` is the loop's log in Markdown.
Page loop_page(const views::JobView& job, std::string_view log, int width);

Page help_page();

} // namespace loops::tui
