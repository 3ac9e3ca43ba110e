// The operations that change cards.

#include "base/json.h"
#include "commands/added_tasks.h"
#include "commands/limits.h"
#include "commands/operation_parts.h"
#include "commands/steer.h"
#include "commands/waiting_tasks.h"
#include "upkeep/pruning.h"
#include "views/documents.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

template <Result<Reply> (*command)(Store&, std::string_view)> Json on_card(Store& store, const Json& given) {
    return views::document(command(store, given_card(store, given).id()).value());
}

Json retry_operation(Store& store, const Json& given) {
    const auto command = given.value("fix_verify", false) ? fix_verify : retry;
    return views::document(
        command(store, given_card(store, given).id(), text_member(given, "message")).value());
}

Json comment_operation(Store& store, const Json& given) {
    const auto command = given.value("reopen", false) ? reopen : comment;
    return views::document(command(store, given_card(store, given).id(), text_member(given, "text")).value());
}

Json assign_operation(Store& store, const Json& given) {
    return views::document(assign(store, given_card(store, given).id(), text_member(given, "role")).value());
}

std::optional<Priority> given_priority(const Json& given) {
    const auto word = given_text(given, "priority");
    return word ? std::optional(parse_priority(*word).value()) : std::nullopt;
}

Json edit_operation(Store& store, const Json& given) {
    const TaskEdit edit{given_text(given, "title"), given_text(given, "body"), given_text(given, "role"),
                        given_priority(given)};
    return views::document(edit_task(store, given_card(store, given).id(), edit).value());
}

Json add_task_operation(Store& store, const Json& given) {
    const TaskSpec spec{.title = text_member(given, "title"),
                        .body = text_member(given, "body"),
                        .assignee = text_member(given, "role"),
                        .priority = given_priority(given)};
    return views::document(add_task(store, given_card(store, given).id(), spec).value());
}

Json remove_operation(Store& store, const Json& given) {
    const std::string id = given_card(store, given).id();
    const auto reply =
        upkeep::remove_job(store, id,
                           given.value("force", false) ? upkeep::Unpushed::destroy : upkeep::Unpushed::keep)
            .value();
    if (!reply) {
        throw bad_input(
            fmt::format("{0} has work that exists nowhere else: `loops remove {0} --force` destroys it", id));
    }
    return views::document(*reply);
}

Json budget_operation(Store& store, const Json& given) {
    const bool in_tokens = given.contains("tokens");
    if (in_tokens == given.contains("usd")) {
        throw bad_input("give either usd or tokens");
    }
    const Cap cap = parse_cap(json_text(given.at(in_tokens ? "tokens" : "usd")), in_tokens).value();
    return views::document(budget(store, given_card(store, given).id(), cap).value());
}

Json allow_operation(Store& store, const Json& given) {
    const JobId job = given.contains("job") ? given_card(store, given, "job").job : "";
    return views::document(allow(store, text_member(given, "host"), job).value());
}

template <bool paused> Json pause_operation(Store& store, const Json& /*given*/) {
    return views::document(set_paused(store, paused).value());
}

} // namespace

std::vector<Operation> steering_operations() {
    using enum Impact;
    const Input card = card_input();
    const Input job = needed({"id", "Any unique prefix of a job's id, or its name"});
    const Input task = needed({"id", "Any unique prefix of a task's id"});
    const Input role{"role", "A role's name"};
    return {
        {"unblock",
         "Answer a stopped card, and resume it",
         changes,
         {card,
          {"message", "An answer, or guidance"},
          {"fix_verify", "For a job whose verify fails on its base: make passing it the goal",
           InputType::flag}},
         retry_operation},
        {"comment",
         "Leave guidance; on a job, for all of its tasks",
         changes,
         {card,
          needed({"text", "The guidance"}),
          {"reopen", "Sync a finished job, and make the text more work on its branch", InputType::flag}},
         comment_operation},
        {"skip", "Drop a task, and let what depends on it go ahead", destroys, {task}, on_card<skip>},
        {"cancel", "Cancel a job, or a task and what depends on it", destroys, {card}, on_card<cancel>},
        {"assign", "Give a task another role", changes, {task, needed(role)}, assign_operation},
        {"run_next", "Put a waiting task first in line for a slot", changes, {task}, on_card<run_next>},
        {"edit",
         "Change a task that has not started",
         destroys,
         {task, title_input(), body_input(), role, priority_input()},
         edit_operation},
        {"add_task",
         "Add a task to a job that has work left",
         changes,
         {job, needed(title_input()), body_input(), role, priority_input()},
         add_task_operation},
        {"duplicate", "Add a copy of a task to its job", changes, {task}, on_card<duplicate_task>},
        {"approve",
         "Approve a job's plan, or its change to protected paths",
         destroys,
         {job},
         on_card<approve>},
        {"budget",
         "Set a card's cap, and resume what waited for it",
         destroys,
         {card,
          {"usd", "The new total in dollars", InputType::number},
          {"tokens", "Or in tokens", InputType::whole}},
         budget_operation},
        {"sync",
         "Merge a job's moved base and remote branch into it, verify and push",
         changes,
         {job},
         on_card<commands::sync>},
        {"archive", "Mark a finished job as reviewed", changes, {job}, on_card<archive>},
        {"remove",
         "Remove a finished job, with its logs and results",
         destroys,
         {job, {"force", "Even if it has work that exists nowhere else", InputType::flag}},
         remove_operation},
        {"allow",
         "Let sandboxes reach a host, and resume what waited for it",
         destroys,
         {needed({"host", "HOST, *.DOMAIN, HOST:PORT, or * for any public host"}),
          {"job", "For this job alone"}},
         allow_operation},
        {"pause", "Start no new attempts", changes, {}, pause_operation<true>},
        {"resume", "Start attempts again", changes, {}, pause_operation<false>},
    };
}

} // namespace loops::commands
