#include "guest/agent/loop.h"

#include "guest/agent/briefing.h"
#include "guest/agent/inbox.h"
#include "guest/agent/model_call.h"
#include "guest/agent/notes.h"
#include "guest/agent/tools.h"

namespace loops::guest::agent {
namespace {

constexpr int most_cut_replies = 3;      // Counts only replies in a row.
constexpr int most_unusable_replies = 3; // Counts only replies in a row.
constexpr int repeats_before_hint = 2;

/// A server that fails to parse a model's call passes it on as text.
bool is_unparsed_call(std::string_view text) {
    return contains_any(text, {"<tool_call>", "<function=", "<invoke name=", "[TOOL_CALLS]", "<|tool_call",
                               "<｜DSML｜", "<｜tool▁call"}) ||
           (contains(text, "\"name\":") && contains_any(text, {"\"arguments\":", "\"parameters\":"}));
}

/// One run: the conversation, and what must outlast a fresh context. Its methods throw.
class Session {
public:
    Session(const Assignment& assignment, const Effects& effects)
        : given_(assignment), effects_(effects), instructions_(assignment),
          chat_(briefed_chat(assignment, instructions_.at_the_top())),
          tools_(assignment, effects, instructions_), inbox_(assignment.task_folder), transcript_(effects),
          started_(effects.now()) {}

    void run() {
        begin_context("");
        while (!tools_.concluded() && !no_verdict_) {
            if (is_nearly_full()) {
                start_afresh(false);
            }
            pass_on_messages();
            warn_of_deadline();
            take(call_model(chat_, given_, effects_));
        }
    }

private:
    void take(const llm::ChatReply& reply) {
        if (reply.stop == llm::ChatStop::window_full) {
            if (chat_.turns.size() == 1) {
                throw Error("the task alone does not fit the model's context window: " +
                            one_line(reply.text));
            }
            start_afresh(true);
            return;
        }
        tokens_ = reply.tokens;
        const std::string text(trim(reply.text));
        transcript_.add(text.empty() ? "" : '\n' + text);
        if (reply.stop == llm::ChatStop::garbled) {
            ask_again("Your reply could not be used (" + one_line(text) + ").");
            return;
        }
        if (reply.stop == llm::ChatStop::refused) {
            tools_.conclude({ResultStatus::failed, "The model refused to go on. " + text}).value();
            return;
        }
        if (reply.stop == llm::ChatStop::cut_off) {
            recover_from_cut(text);
            return;
        }
        cut_replies_ = 0;
        if (!text.empty() || !reply.calls.empty()) {
            chat_.turns.push_back({.speaker = llm::Speaker::assistant, .verbatim = reply.verbatim});
        }
        if (!reply.calls.empty()) {
            unusable_replies_ = 0;
            reminded_ = false;
            carry_out(reply.calls);
        } else if (text.empty()) {
            ask_again("Your reply was empty.");
        } else if (is_unparsed_call(text)) {
            ask_again("Your tool call came as text, so it was not run.");
        } else {
            end_with(text);
        }
    }

    /// Such a reply says nothing of whether the work is done, so it never ends the run well.
    void ask_again(const std::string& fault) {
        if (++unusable_replies_ > most_unusable_replies) {
            throw Error("the model's replies keep being empty or broken. The last time, it was told: " +
                        fault);
        }
        reminded_ = false;
        tell(fault + " Go on with the task by calling a tool, or call `finish`.");
    }

    void carry_out(std::vector<llm::ToolCall> calls) {
        // Models list calls in any order, and one that ends the run would drop those behind it.
        std::ranges::stable_partition(calls, [](const llm::ToolCall& call) {
            return !one_of(llm::tool_meant(call.name), "finish", "delegate", "ask");
        });
        std::string round;
        bool failure = false;
        for (llm::ToolCall& call : calls) {
            call.name = llm::tool_meant(call.name);
            transcript_.add(call);
            // A summary that was written before the failure was seen cannot be trusted.
            llm::ToolResult result =
                failure && one_of(call.name, "finish", "delegate")
                    ? llm::ToolResult{call.id, "Not finished: an earlier call in this reply failed.", true}
                    : tools_.run(call);
            if (tools_.concluded()) {
                return;
            }
            transcript_.add(result);
            failure = failure || result.failed;
            round.append(call.name).append(call.arguments).append(result.text);
            chat_.answer(std::move(result));
        }
        for (llm::ChatImage& image : tools_.take_images()) {
            chat_.show(std::move(image));
        }
        repeats_ = round == last_round_ ? repeats_ + 1 : 0;
        last_round_ = std::move(round);
        if (repeats_ == repeats_before_hint) {
            tell("You keep making the same calls with the same results. Try another way, or finish.");
        }
    }

    /// Models often stop to say what they will do next, so only words that follow a reminder end the run.
    void end_with(const std::string& text) {
        const bool is_maker = given_.kind == RoleKind::maker;
        if (!std::exchange(reminded_, true)) {
            tell(is_maker ? "You called no tool. If the task is complete, call `finish`. If it is not, go on "
                            "with it."
                          : "You have given no verdict. Call `finish` with `done` or `changes_requested`.");
        } else if (is_maker) {
            if (const auto ended = tools_.conclude({ResultStatus::done, text}); !ended) {
                reminded_ = false;
                tell(ended.error().message());
            }
        } else {
            transcript_.add("[no verdict]");
            no_verdict_ = true;
        }
    }

    /// Half a call can look whole, so only the reply's text is kept.
    void recover_from_cut(const std::string& text) {
        if (++cut_replies_ > most_cut_replies) {
            throw Error("the model's replies keep being cut off at " +
                        std::to_string(given_.model.max_output) + " tokens; raise the provider's max_output");
        }
        if (!text.empty()) {
            chat_.turns.push_back({.speaker = llm::Speaker::assistant, .text = text});
        }
        reminded_ = false;
        tell("Your reply was cut off at the output limit, and none of its tool calls were run. Go on in "
             "smaller steps; write a long file in several parts.");
    }

    void tell(const std::string& text) {
        transcript_.add("\n[to the model] " + text);
        chat_.say(text);
    }

    void pass_on_messages() {
        for (const std::string& message : inbox_.take_new(given_.text_limit())) {
            messages_.push_back(message);
            reminded_ = false;
            tell(message);
        }
    }

    [[nodiscard]] Duration time_left() const {
        return std::max<Duration>(
            0s, std::chrono::floor<std::chrono::seconds>(*given_.deadline - effects_.now()));
    }

    void warn_of_deadline() {
        if (!given_.deadline) {
            return;
        }
        const Duration margin = std::min<Duration>(5min, (*given_.deadline - started_) / 5);
        const int due = time_left() <= margin / 3 ? 2 : static_cast<int>(time_left() <= margin);
        if (due > std::exchange(warnings_, due)) {
            tell(
                "Only " + duration_text(time_left()) +
                " left before you are stopped. Finish now. If the task is not complete, finish with `failed` "
                "and say what remains: your files are kept for the next attempt.");
        }
    }

    [[nodiscard]] bool is_nearly_full() const {
        // A context must see some work before it is left, or a long task would only ever write notes.
        if (chat_.turns.size() < 3) {
            return false;
        }
        const llm::ChatTurn& unsent = chat_.turns.back();
        std::size_t bytes = unsent.text.size();
        for (const llm::ToolResult& result : unsent.results) {
            bytes += result.text.size();
        }
        bytes = tokens_ > 0 ? bytes : llm::chat_request(chat_).size();
        const std::int64_t room = given_.model.context_window - given_.model.max_output;
        return tokens_ + static_cast<std::int64_t>(bytes / llm::chat_bytes_per_token) > room * 9 / 10;
    }

    void start_afresh(bool overflowed) {
        const std::string notes = take_notes(chat_, overflowed, transcript_, given_, effects_);
        transcript_.add("\n[fresh context, with these notes]\n" + notes);
        begin_context(notes);
    }

    void begin_context(const std::string& notes) {
        chat_.turns.clear();
        tokens_ = 0;
        reminded_ = false;
        warnings_ = 0;
        chat_.say(given_.prompt);
        instructions_.forget_folders();
        for (const std::string& path : given_.files) {
            if (const std::string rules = instructions_.on_the_way_to(path); !rules.empty()) {
                chat_.say(trim(rules));
            }
        }
        if (!messages_.empty()) {
            chat_.say(abridged(join(messages_, "\n\n"), 2 * given_.text_limit()));
        }
        if (!notes.empty()) {
            chat_.say("# Your notes\n\nYou have already worked on this task, and your changes are in the "
                      "working directory. Go on from these notes.\n\n" +
                      notes);
        }
        if (given_.deadline) {
            chat_.say("You have " + duration_text(time_left()) + " for this run.");
        }
    }

    const Assignment& given_;
    const Effects& effects_;
    Instructions instructions_;
    llm::Chat chat_;
    Tools tools_;
    Inbox inbox_;
    Transcript transcript_;
    Time started_;
    Strings messages_;
    std::string last_round_;
    std::int64_t tokens_ = 0; // The tokens in the context window, as last reported.
    int cut_replies_ = 0;
    int unusable_replies_ = 0;
    int repeats_ = 0;
    int warnings_ = 0;
    bool reminded_ = false;
    bool no_verdict_ = false;
};

} // namespace

void work_on(const Assignment& assignment, const Effects& effects) { Session(assignment, effects).run(); }

} // namespace loops::guest::agent
