#include "decomposer/decomposer.h"

#include "base/json.h"
#include "decomposer/browser.h"
#include "decomposer/prompt.h"
#include "formats/spec_file.h"
#include "llm/chat_errors.h"
#include "policy/schedule/new_tasks.h"

namespace loops::decomposer {
namespace {

constexpr int most_repairs = 2;
constexpr int most_reading_turns = 12;
constexpr std::size_t most_read = 192 * kib;

/// Sends the chat and reads the reply. Fails where asking for a repair would not help.
Result<llm::ChatReply> ask(llm::Chat& chat, const std::string& model, const SendToModel& send) {
    const auto sent = llm::send_chat(chat, send);
    if (!sent) {
        return sent.error();
    }
    const HttpReply& response = *sent;
    if (llm::is_chat_too_long(response.status, response.body)) {
        return Error("the request does not fit the context window of " + model +
                     "; shorten it, or set the provider's context_window to the model's real one");
    }
    llm::ProviderRefusal refusal;
    if (const auto body = parse_json(response.ok() ? "" : response.body)) {
        refusal.read(*body);
    }
    if (!response.ok() && !refusal.reason()) {
        return Error(model + " answered with HTTP " + std::to_string(response.status) + ": " +
                     llm::chat_error_text(response.body));
    }
    auto reply = llm::parse_chat_reply(chat.model.format, response.body);
    if (reply && reply->stop == llm::ChatStop::refused) {
        return Error(model + " refused to plan this job. " + one_line(reply->text), ErrorKind::refused);
    }
    return reply;
}

Result<std::vector<TaskSpec>> plan_in(const llm::ChatReply& reply, const Request& request) {
    if (reply.stop == llm::ChatStop::garbled) {
        return Error("the provider found it broken (" + one_line(reply.text) + ')');
    }
    if (reply.stop != llm::ChatStop::finished) {
        return Error(
            "the plan was cut off at the output limit (the provider's max_output); it must be shorter");
    }
    auto plan = formats::parse_plan(reply.text);
    if (!plan) {
        return plan;
    }
    if (plan->empty()) {
        return Error("the plan has no task");
    }
    if (plan->size() == 1) {
        // Small models put a role or the task itself here, and again in each repair. Any other name
        // may be that of a task which was left out.
        TaskSpec& task = plan->front();
        std::erase_if(task.depends_on, [&](const std::string& name) {
            return name == task.title || request.config.role(name) != nullptr;
        });
    }
    if (request.config.options_for(request.job).assignee) {
        for (TaskSpec& task : *plan) {
            task.assignee.clear(); // The task then takes the job's role, which a person chose.
        }
    }
    if (const auto valid = policy::validate_graph(*plan, Origin::planner, request.config); !valid) {
        return valid.error();
    }
    return plan;
}

/// Only the latest faulty plan is shown, so that repairs do not outgrow a small window.
void ask_for_repair(llm::Chat& chat, const std::vector<llm::ChatTurn>& before_any_plan,
                    const llm::ChatReply& faulty, const Error& fault) {
    chat.turns = before_any_plan;
    if (chat.turns.size() == 1) {
        chat.tools.clear();
    }
    chat.forbid_calls =
        !chat.tools.empty(); // Some servers hold a reply to its schema only if it can call no tool.
    if (faulty.stop == llm::ChatStop::finished && !trim(faulty.text).empty()) {
        chat.turns.push_back({.speaker = llm::Speaker::assistant, .text = faulty.text});
    }
    chat.say("Your last answer cannot be used: " + fault.message() +
             "\nAnswer again with the whole corrected plan, as JSON only.");
}

/// Lets the model read the repository. Gives its first reply that does not ask to.
Result<llm::ChatReply> read_and_answer(llm::Chat& chat, const Request& request, const SendToModel& send) {
    Browser browser(request.mirror, request.job.branch.tip, std::min(most_read, room_in(chat) / 2));
    for (int turn = 1;; ++turn) {
        auto reply = ask(chat, request.model, send);
        if (!reply || reply->calls.empty() || reply->stop != llm::ChatStop::finished || chat.tools.empty() ||
            chat.forbid_calls || turn > most_reading_turns) {
            return reply;
        }
        chat.turns.push_back({.speaker = llm::Speaker::assistant, .verbatim = reply->verbatim});
        for (const llm::ToolCall& call : reply->calls) {
            chat.answer(browser.run(call));
        }
        if (browser.is_spent() || turn == most_reading_turns) {
            chat.forbid_calls = true;
            chat.say("You cannot read any more. Answer with the plan now.");
        }
    }
}

} // namespace

Result<std::vector<TaskSpec>> decompose(const Request& request, const SendToModel& send) {
    const Providers& providers = request.config.settings.providers;
    const auto provider = providers.find(ModelName(request.model).provider);
    if (provider == providers.end()) {
        return Error("the model " + request.model + " names a provider that is not in `providers`");
    }
    llm::Chat chat = planning_chat(request, provider->second);
    auto reply = read_and_answer(chat, request, send);
    const std::vector<llm::ChatTurn> before_any_plan = chat.turns;
    for (int repairs = 0; reply; ++repairs) {
        auto plan = plan_in(*reply, request);
        if (plan) {
            return plan;
        }
        if (repairs == most_repairs) {
            return Error(request.model + " gave no usable plan in " + count_of(most_repairs + 1, "answer") +
                         ": " + plan.error().message());
        }
        ask_for_repair(chat, before_any_plan, *reply, plan.error());
        reply = ask(chat, request.model, send);
    }
    return reply.error();
}

} // namespace loops::decomposer
