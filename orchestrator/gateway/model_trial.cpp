#include "gateway/model_trial.h"

#include "gateway/model_call.h"
#include "llm/chat_errors.h"

#include <fmt/core.h>
#include <future>

namespace loops::gateway {
namespace {

constexpr int trial_tokens = 1000;        // Some models think before they answer.
constexpr Duration trial_patience = 2min; // A local server may have to load its model first.

ModelTrial try_model(Meter& meter, const std::string& model, const std::stop_token& stop) {
    using End = ModelTrial::End;
    const auto config = meter.config();
    const ModelName name(model);
    const Provider& provider = config->settings.providers.at(name.provider);
    const llm::ChatTool ping{
        "ping", "Shows that you can call a tool.",
        R"({"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}})"};
    llm::Chat chat{.model = llm::chat_model(provider, name.model, config->settings.effort),
                   .system = "This is a test of the connection.",
                   .tools = {ping}};
    chat.model.max_output = std::min(chat.model.max_output, trial_tokens);
    chat.say("Call the tool `ping` with the text \"ok\".");
    CallRequest call{.payer = {.role = "doctor"}, .model = model, .patience = trial_patience};
    call.stop = stop;
    int status = 0;
    const auto send = [&](const std::string& body) {
        call.body = body;
        CallResult result = make_own_call(meter, call, Caller::probe);
        status = result.reply.status;
        return reply_of(std::move(result));
    };
    Strings dropped;
    const auto response = llm::send_chat(chat, send, &dropped);
    if (!response) {
        return {.end = response.error().kind() == ErrorKind::capped ? End::capped : End::failed,
                .words = response.error().message(),
                .refused_the_key = status == 401};
    }
    if (!response->ok()) {
        return {End::failed, fmt::format("it answered with HTTP {}: {}", response->status,
                                         llm::chat_error_text(response->body))};
    }
    const auto reply = llm::parse_chat_reply(chat.model.format, response->body);
    if (!reply) {
        return {End::failed, reply.error().message()};
    }
    if (reply->calls.empty()) {
        return {End::called_no_tool, "it called no tool, and said \"" + one_line(reply->text, 100) + '"',
                dropped};
    }
    return {End::called_the_tool, "", dropped};
}

} // namespace

std::map<std::string, ModelTrial> try_models(const Home& home, const Config& config,
                                             const std::set<std::string>& models,
                                             const std::stop_token& stop) {
    Meter meter(home, std::make_shared<const Config>(config), {});
    std::map<std::string, std::future<ModelTrial>> pending;
    for (const std::string& model : models) {
        pending.emplace(model, std::async(std::launch::async, try_model, std::ref(meter), model, stop));
    }
    std::map<std::string, ModelTrial> trials;
    for (auto& [model, trial] : pending) {
        trials.emplace(model, trial.get());
    }
    return trials;
}

} // namespace loops::gateway
