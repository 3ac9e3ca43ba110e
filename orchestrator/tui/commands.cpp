#include "tui/commands.h"

#include <algorithm>

namespace loops::tui {
namespace {

constexpr auto command_table = std::to_array<TopCommand>({
    {Verb::answer, "answer", 'a', Needs::card, "TEXT", "Answer a stopped card, and resume it"},
    {Verb::comment, "comment", 'c', Needs::card, "TEXT", "Leave guidance on the card"},
    {Verb::broadcast, "broadcast", 'b', Needs::job, "TEXT", "Leave guidance for all of the job's tasks"},
    {Verb::reopen, "reopen", 'C', Needs::job, "TEXT", "Give a finished job more work"},
    {Verb::add, "add", 'A', Needs::job, "TITLE", "Add a task; further lines are its body"},
    {Verb::duplicate, "duplicate", 'D', Needs::task, "", "Add a copy of the task"},
    {Verb::title, "title", 'e', Needs::task, "TEXT", "Edit the title of a task that has not started"},
    {Verb::body, "body", 'E', Needs::task, "TEXT", "Edit its body"},
    {Verb::role, "role", 'R', Needs::task, "ROLE", "Change its role"},
    {Verb::priority, "priority", 'P', Needs::task, "LEVEL", "Change its priority"},
    {Verb::next, "next", '!', Needs::task, "", "Put the task first in line for a slot"},
    {Verb::retry, "retry", 'r', Needs::card, "", "Run a stopped card again"},
    {Verb::skip, "skip", 's', Needs::task, "", "Drop the task; what depends on it goes ahead"},
    {Verb::cancel, "cancel", 'x', Needs::card, "", "Cancel the card, and what depends on it"},
    {Verb::approve, "approve", 'p', Needs::job, "", "Approve the job's plan, push or changed checks"},
    {Verb::allow, "allow", 0, Needs::job, "HOST", "Let the job reach a host"},
    {Verb::budget, "budget", 0, Needs::card, "USD", "Set the card's cap"},
    {Verb::archive, "archive", 'm', Needs::job, "", "Take a finished job out of the inbox"},
    {Verb::unarchive, "unarchive", 'u', Needs::job, "",
     "Put it back; in the inbox, the one that was archived last"},
    {Verb::sync, "sync", 'Y', Needs::job, "", "Merge the job's moved base into it"},
    {Verb::fix_verify, "fix-verify", 0, Needs::job, "", "Make the `verify` that fails on its base the goal"},
    {Verb::remove, "remove", 'X', Needs::job, "", "Remove a finished job, with its results"},
    {Verb::shell, "shell", 'S', Needs::card, "", "Open a shell in the running sandbox"},
    {Verb::popout, "popout", 'O', Needs::card, "", "Follow the log in a tmux or Kitty pane"},
    {Verb::pause, "pause", 0, Needs::nothing, "", "Start no new attempts"},
    {Verb::resume, "resume", 0, Needs::nothing, "", "Start attempts again"},
    {Verb::search, "search", 'f', Needs::nothing, "TEXT", "Find text in the open tab"},
    {Verb::filter, "filter", 'F', Needs::nothing, "WORDS", "Show tasks by state, role, title or id"},
    {Verb::sort, "sort", 'o', Needs::nothing, "COLUMN", "Sort the tasks"},
    {Verb::go, "go", 0, Needs::nothing, "ID", "Select a job or task"},
    {Verb::theme, "theme", 0, Needs::nothing, "NAME", "Colours for a dark or a light terminal"},
    {Verb::inbox, "inbox", 'i', Needs::nothing, "", "Open or close the inbox"},
    {Verb::help, "help", '?', Needs::nothing, "", "Open or close this help"},
    {Verb::quit, "quit", 'q', Needs::nothing, "", "Quit; the agents carry on"},
});

} // namespace

std::span<const TopCommand> top_commands() { return command_table; }

const TopCommand& command_of(Verb verb) {
    return *std::ranges::find(command_table, verb == Verb::discard ? Verb::remove : verb, &TopCommand::verb);
}

} // namespace loops::tui
