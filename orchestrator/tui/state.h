#pragma once

// All that the screen depends on. `draw` and `press` read these, and touch nothing else.

#include "tui/commands.h"
#include "tui/grid.h"
#include "views/inbox.h"

namespace loops::tui {

/// Rows that are wrapped for the pane that shows them.
using Page = std::vector<Line>;

/// The home, as it was last read.
struct Snapshot {
    views::Status status;
    std::vector<views::InboxItem> inbox;
    bool daemon_is_up = true;
    Strings roles;
    std::string failure; // Why the rest is out of date.

    // Of the selected card.
    std::vector<Attempt> attempts;
    Page page;
};

enum class View : std::uint8_t { board, inbox, help };
enum class Pane : std::uint8_t { jobs, tasks, detail };
enum class Tab : std::uint8_t { card, log, diff, loop };
constexpr auto enum_names(Tab) { return names("Card", "Log", "Diff", "Loop"); }
enum class Sort : std::uint8_t { plan, state, role, priority, spend, title };
constexpr auto enum_names(Sort) { return names("plan", "state", "role", "priority", "spend", "title"); }

struct Request {
    Verb verb = Verb::quit;
    CardId card;
    std::string text;
};

/// The line that is being typed. It keeps the card that it was opened on, whatever the board does.
struct Prompt {
    std::optional<Verb> verb; // Empty for the `/` line.
    CardId card;
    std::string before; // The text before the cursor.
    std::string after;
};

struct Question {
    std::string text;
    Request if_yes;
};

struct State {
    Size size;
    Theme theme = Theme::dark;
    View view = View::board;
    Pane focus = Pane::jobs;
    Tab tab = Tab::card;
    bool zoomed = false;

    CardId card;
    int job_row = 0; // Where the selected job stood last, and the same for the inbox.
    int item_row = 0;
    JobId archived;            // The latest that was archived here.
    AttemptId attempt;         // "" for the latest.
    std::string item;          // The key of the one that is selected in the inbox.
    std::optional<int> scroll; // The first row shown. Empty for a page's top, or to follow a log.
    int help_scroll = 0;
    std::string filter;
    Sort sort = Sort::plan;
    std::string search;
    std::optional<int> match; // The row that was found last.

    std::optional<Prompt> prompt;
    std::optional<Question> question;
    Span notice;
    bool pasting = false;
};

} // namespace loops::tui
