#include "trial/drafting/drafting.h"

#include "decomposer/browser.h"
#include "decomposer/survey.h"
#include "gateway/model_call.h"
#include "llm/chat_errors.h"
#include "trial/drafting/draft.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

constexpr int most_drafts = 4;
constexpr int most_drafting_turns = 20;
constexpr int longest_draft_reply = 8000;
constexpr std::int64_t most_drafting_tokens = 600'000; // This also holds a model that has no price.

/// The meter holds the trial's id to a job's cap, as well as to the day's.
std::shared_ptr<const Config> with_job_cap(Config config, Usd budget) {
    config.settings.budget.job = {budget, most_drafting_tokens};
    return std::make_shared<const Config>(std::move(config));
}

class Drafting {
public:
    Drafting(const Trial& trial, const Provider& provider, const TryDraft& try_draft)
        : trial_(trial), try_draft_(try_draft),
          chat_{.model = llm::chat_model(provider, ModelName(model_).model, trial.config.settings.effort),
                .system = drafting_rules,
                .tools = decomposer::Browser::tools(),
                .cache = true} {
        chat_.model.max_output = std::min(chat_.model.max_output, longest_draft_reply);
        chat_.tools.push_back(try_entry_tool());
    }

    /// Throws the reason why no draft passed.
    void run(const TrialReport& failed) {
        const std::size_t room =
            static_cast<std::size_t>(chat_.model.context_window - chat_.model.max_output) *
            llm::chat_bytes_per_token;
        const fs::path mirror = trial_.place.home().mirror(trial_.job);
        decomposer::Browser browser(mirror, failed.base, std::min<std::size_t>(64 * kib, room / 3));
        chat_.say(
            "# Repository\n\n" +
            decomposer::survey_repository(mirror, failed.base, std::min<std::size_t>(16 * kib, room / 8)) +
            (failed.ran_nothing() ? "" : "\n# The try that got furthest\n\n" + run_text(failed)));
        for (int turn = 0; turn < most_drafting_turns && drafts_ < most_drafts; ++turn) {
            const llm::ChatReply reply = ask();
            chat_.turns.push_back({.speaker = llm::Speaker::assistant, .verbatim = reply.verbatim});
            for (const llm::ToolCall& call : reply.calls) {
                const auto answer = call.name == try_entry_tool().name ? run_draft(call) : browser.run(call);
                if (!answer) {
                    return;
                }
                chat_.answer(*answer);
            }
        }
        throw Error("it had " + (drafts_ == 0 ? "no draft" : count_of(drafts_, "draft")) + " tried");
    }

private:
    llm::ChatReply ask() {
        const auto send = [&](const std::string& body) {
            const gateway::CallRequest call{.payer = {.job = trial_.job.id, .role = "trial"},
                                            .model = model_,
                                            .body = body,
                                            .stop = trial_.request.stop};
            return gateway::reply_of(gateway::make_own_call(meter_, call, gateway::Caller::probe));
        };
        const HttpReply response = llm::send_chat(chat_, send).value();
        if (!response.ok()) {
            throw Error(fmt::format("it answered with HTTP {}: {}", response.status,
                                    llm::chat_error_text(response.body)));
        }
        llm::ChatReply reply = llm::parse_chat_reply(chat_.model.format, response.body).value();
        if (reply.stop == llm::ChatStop::cut_off) {
            throw Error("its answer was cut off, by the budget or by the limit on output");
        }
        if (reply.stop != llm::ChatStop::finished || reply.calls.empty()) {
            throw Error("it said \"" + one_line(reply.text, 400) + '"');
        }
        return reply;
    }

    /// Empty once a draft has passed.
    std::optional<llm::ToolResult> run_draft(const llm::ToolCall& call) {
        const auto draft = drafts_ < most_drafts ? read_draft(call.arguments) : Error("no try is left");
        if (!draft) {
            return llm::ToolResult{call.id, draft.error().message(), true};
        }
        trial_.request.say(fmt::format("Trying draft {} of at most {}", ++drafts_, most_drafts));
        const auto run = try_draft_(*draft, model_);
        if (run && run->has_counted_tests()) {
            return std::nullopt;
        }
        return llm::ToolResult{call.id, run ? run_text(*run) : run.error().message(), true};
    }

    const Trial& trial_;
    const TryDraft& try_draft_;
    const std::string model_ = trial_.config.settings.model;
    gateway::Meter meter_{trial_.real_home, with_job_cap(trial_.config, trial_.request.budget), {}};
    llm::Chat chat_;
    int drafts_ = 0;
};

} // namespace

Drafted draft_entry(const Trial& trial, const TrialReport& failed, const TryDraft& try_draft) {
    const std::string& model = trial.config.settings.model;
    const Provider& provider = trial.config.settings.providers.at(ModelName(model).provider);
    if (!provider.key_env.empty() && trim(trial.config.variable(provider.key_env)).empty()) {
        return {.note = "With a provider's key in config/.env, a model would now draft the entry."};
    }
    trial.request.say(
        fmt::format("Asking {} to draft the entry, for {} at most", model, usd_text(trial.request.budget)));
    const auto done = guarded([&] { Drafting(trial, provider, try_draft).run(failed); });
    trial.request.heed_stop();
    board::Board board(trial.real_home.database());
    return {board::Ledger(board).settled({.job = trial.job.id}).usd,
            done ? "" : fmt::format("{} found no entry that passes: {}", model, done.error().message())};
}

} // namespace loops::trial
