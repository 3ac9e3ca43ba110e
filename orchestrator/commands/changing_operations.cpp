#include "base/json.h"
#include "commands/documents.h"
#include "commands/editing.h"
#include "commands/operations.h"
#include "commands/refusal.h"
#include "commands/waiting_tasks.h"
#include "formats/names.h"
#include "formats/spec_file.h"
#include "policy/remote.h"

namespace loops::commands {
namespace {

std::optional<std::string> given_text(const Json& given, const char* key) {
    return given.contains(key) ? std::optional(text_member(given, key)) : std::nullopt;
}

SpecText given_spec(Desk& desk, const Json& given) {
    SpecText spec{text_member(given, "spec"), desk.home().root};
    Spec parsed = formats::parse_spec(spec.text).value();
    parsed.repo = formats::absolute_repo(parsed.repo, spec.folder);
    if (const auto allowed = policy::require_no_new_secret(parsed, desk.config().value()); !allowed) {
        throw Refusal(Refusal::Ground::forbidden, allowed.error().message());
    }
    return spec;
}

Json check_operation(Desk& desk, const Json& given) {
    return document(check(desk.home(), given_spec(desk, given)).value());
}

Json submit_operation(Desk& desk, const Json& given) {
    return Json::object({{"id", submit(desk, given_spec(desk, given)).value()}});
}

Json add_operation(Desk& desk, const Json& given) {
    const Request request{.title = text_member(given, "title"),
                          .body = text_member(given, "body"),
                          .repo = text_member(given, "repo"),
                          .base_branch = text_member(given, "base_branch"),
                          .role = text_member(given, "role"),
                          .name = text_member(given, "name"),
                          .priority = text_member(given, "priority"),
                          .setup = text_member(given, "setup"),
                          .verify = text_member(given, "verify"),
                          .until = text_member(given, "until"),
                          .after = given.value("after", Strings{})};
    return Json::object({{"id", add(desk, request, desk.home().root).value()}});
}

template <Result<Reply> (*command)(Desk&, std::string_view)> Json on_card(Desk& desk, const Json& given) {
    return document(command(desk, given_card(desk, given).id()).value());
}

Json retry_operation(Desk& desk, const Json& given) {
    return document(retry(desk, given_card(desk, given).id(), text_member(given, "message")).value());
}

Json comment_operation(Desk& desk, const Json& given) {
    const auto command = given.value("reopen", false) ? reopen : comment;
    return document(command(desk, given_card(desk, given).id(), text_member(given, "text")).value());
}

Json assign_operation(Desk& desk, const Json& given) {
    return document(assign(desk, given_card(desk, given).id(), text_member(given, "role")).value());
}

Json edit_operation(Desk& desk, const Json& given) {
    TaskEdit edit{given_text(given, "title"), given_text(given, "body"), given_text(given, "role")};
    if (const auto priority = given_text(given, "priority")) {
        edit.priority = parse_priority(*priority).value();
    }
    return document(edit_task(desk, given_card(desk, given).id(), edit).value());
}

Json budget_operation(Desk& desk, const Json& given) {
    const bool in_tokens = given.contains("tokens");
    if (in_tokens == given.contains("usd")) {
        throw bad_input("give either usd or tokens");
    }
    const Cap cap = parse_cap(json_text(given.at(in_tokens ? "tokens" : "usd")), in_tokens).value();
    return document(budget(desk, given_card(desk, given).id(), cap).value());
}

Json allow_operation(Desk& desk, const Json& given) {
    const JobId job = given.contains("job") ? given_card(desk, given, "job").job : "";
    return document(allow(desk, text_member(given, "host"), job).value());
}

template <bool paused> Json pause_operation(Desk& desk, const Json& /*given*/) {
    return document(set_paused(desk, paused).value());
}

Json file_operation(Desk& desk, const Json& given) {
    EditableFile file = read_editable(desk.home(), text_member(given, "name"));
    std::ranges::transform(file.warnings, file.warnings.begin(), sendable);
    return {{"path", file.path},           {"text", file.text},     {"version", file.version},
            {"read_only", file.read_only}, {"locked", file.locked}, {"warnings", file.warnings}};
}

Json save_operation(Desk& desk, const Json& given) {
    save_editable(desk.home(), text_member(given, "name"),
                  {text_member(given, "text"), given_text(given, "version")});
    return file_operation(desk, given);
}

Input needed(const char* name, const char* help) { return {name, help, InputType::text, true}; }

std::vector<Operation> work_operations() {
    using enum Impact;
    const Input spec = needed(
        "spec", R"(A spec as JSON text. {"title", "body", "repo", "verify"} is planned by a model; with )"
                R"("tasks": [{"title", "body", "assignee", "depends_on": [TITLE]}] it runs as given)");
    return {
        {"check", "Validate a spec without submitting it", reads, {spec}, check_operation},
        {"submit",
         "Put a spec on the board, and give the job's id. Agents will spend money on it",
         changes,
         {spec},
         submit_operation},
        {"add",
         "Submit a job, and give its id. A model plans it, and agents will spend money on it",
         changes,
         {needed("title", "What to do, in a line"),
          {"body", "The request in full"},
          {"repo", "A git URL, or a path on the server"},
          {"base_branch", "The branch to start from"},
          {"role", "Makes it one task for this role, with no planning"},
          {"name", "A name that stands for the job's id"},
          {"priority", "low, medium, high or critical"},
          {"setup", "A shell command that runs before each agent or check"},
          {"verify", "A shell command that must pass for work to land"},
          {"until", "A shell command that must pass for the job to end"},
          {"after", "Jobs that must be done first", InputType::texts}},
         add_operation},
    };
}

std::vector<Operation> steering_operations() {
    using enum Impact;
    const Input card = card_input();
    return {
        {"unblock",
         "Resume a card that is blocked or gave up, with an answer to its question",
         changes,
         {card, {"message", "The answer, or guidance"}},
         retry_operation},
        {"comment",
         "Leave guidance on a task, or on a job for all of its tasks",
         changes,
         {card,
          needed("text", "The guidance"),
          {"reopen", "Make it more work for a finished job", InputType::flag}},
         comment_operation},
        {"skip", "Drop a task; what depends on it goes ahead", destroys, {card}, on_card<skip>},
        {"cancel", "Cancel a job, or a task and all that depends on it", destroys, {card}, on_card<cancel>},
        {"assign",
         "Change a task's role",
         changes,
         {card, needed("role", "A role's name")},
         assign_operation},
        {"run_next", "Put a waiting task first in line for a slot", changes, {card}, on_card<run_next>},
        {"edit",
         "Change a task that has not started",
         destroys,
         {card,
          {"title", "What to do, in a line"},
          {"body", "The request in full"},
          {"role", "A role's name"},
          {"priority", "low, medium, high or critical"}},
         edit_operation},
        {"approve",
         "Approve a job's plan, or its change to protected paths. Only on the user's word",
         destroys,
         {card},
         on_card<approve>},
        {"budget",
         "Set a card's cap, and resume it if the cap stopped it. Only on the user's word",
         destroys,
         {card,
          {"usd", "The new total in dollars", InputType::number},
          {"tokens", "Or in tokens", InputType::whole}},
         budget_operation},
        {"sync",
         "Merge a job's moved base and pushed branch into it",
         changes,
         {card},
         on_card<commands::sync>},
        {"archive", "Mark a finished job as reviewed", changes, {card}, on_card<archive>},
        {"allow",
         "Let sandboxes reach a host, which can then receive source code. Only on the user's word",
         destroys,
         {needed("host", "HOST, *.DOMAIN or HOST:PORT"), {"job", "For this job alone"}},
         allow_operation},
        {"pause", "Start no new attempts", changes, {}, pause_operation<true>},
        {"resume", "Start attempts again", changes, {}, pause_operation<false>},
    };
}

std::vector<Operation> file_operations() {
    using enum Impact;
    const Input name = needed("name", "A role's name");
    const Input text = needed("text", "The whole file");
    const Input version{"version", "Of the file that was edited"};
    return {
        {"role", "A role's file", reads, {name}, file_operation},
        {"save_role", "Add or change a role", destroys, {name, text, version}, save_operation},
        {"settings", "The file of settings", reads, {}, file_operation},
        {"save_settings", "Change the settings", destroys, {text, version}, save_operation},
    };
}

} // namespace

std::vector<Operation> changing_operations() {
    std::vector<Operation> all;
    for (const auto& part : {work_operations(), steering_operations(), file_operations()}) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

} // namespace loops::commands
