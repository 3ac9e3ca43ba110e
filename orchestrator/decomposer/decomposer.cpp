#include "decomposer/decomposer.h"

#include "decomposer/prompt.h"
#include "formats/spec_file.h"
#include "policy/new_tasks.h"

namespace loops::decomposer {
namespace {

constexpr int most_repairs = 2;

/// Fails where asking again would not help.
Result<llm::ChatReply> read_response(const HttpReply& response, const llm::Chat& chat,
                                     const std::string& model) {
    if (llm::is_chat_too_long(response.status, response.body)) {
        return Error("the request does not fit the context window of " + model +
                     "; shorten it, or set the provider's context_window to the model's real one");
    }
    if (!response.ok()) {
        return Error(model + " answered with HTTP " + std::to_string(response.status) + ": " +
                     llm::chat_error_text(response.body));
    }
    auto reply = llm::parse_chat_reply(chat.api, response.body);
    if (reply && reply->stop == llm::ChatStop::refused) {
        return Error(model + " refused to plan this job. " + one_line(reply->text));
    }
    return reply;
}

Result<std::vector<TaskSpec>> plan_in(const llm::ChatReply& reply, const Request& request) {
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
            task.assignee.clear(); // It then takes the job's, which a person chose.
        }
    }
    if (const auto valid = policy::validate_graph(*plan, Origin::planner, request.config); !valid) {
        return valid.error();
    }
    return plan;
}

/// Only the latest faulty plan is shown, so that repairs do not outgrow a small window.
llm::Chat repair_chat(llm::Chat chat, const llm::ChatReply& faulty, const Error& fault) {
    if (faulty.stop == llm::ChatStop::finished && !trim(faulty.text).empty()) {
        chat.turns.push_back({.speaker = llm::Speaker::assistant, .text = faulty.text});
    }
    chat.say("Your last answer cannot be used: " + fault.message() +
             "\nAnswer again with the whole corrected plan, as JSON only.");
    return chat;
}

} // namespace

Result<std::vector<TaskSpec>> decompose(const Request& request, const SendToModel& send) {
    const Settings& settings = request.config.settings;
    const auto provider = settings.providers.find(ModelName(settings.model).provider);
    if (provider == settings.providers.end()) {
        return Error("the model " + settings.model + " names a provider that is not in `providers`");
    }
    const auto opening = guarded([&] { return planning_chat(request, provider->second); });
    if (!opening) {
        return Error(opening.error().message());
    }

    llm::Chat chat = *opening;
    for (int repairs = 0;; ++repairs) {
        const auto response = send(llm::chat_request(chat));
        if (!response) {
            return response.error();
        }
        const auto reply = read_response(*response, chat, settings.model);
        if (!reply) {
            return reply.error();
        }
        auto plan = plan_in(*reply, request);
        if (plan) {
            return plan;
        }
        if (repairs == most_repairs) {
            return Error(settings.model + " gave no usable plan in " + count_of(most_repairs + 1, "answer") +
                         ": " + plan.error().message());
        }
        chat = repair_chat(*opening, *reply, plan.error());
    }
}

} // namespace loops::decomposer
