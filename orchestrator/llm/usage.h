#pragma once

#include "llm/chat_errors.h"
#include "llm/chat_events.h"
#include "llm/fault.h"
#include "llm/route.h"
#include "model/spend.h"

namespace loops::llm {

/// Follows a 2xx reply, and learns what it used and how it ended. Takes any bytes.
class UsageReader {
public:
    explicit UsageReader(Route route) : route_(route) {}

    /// The next part of an event stream, cut anywhere.
    void feed(std::string_view chunk);
    /// For a stream whose last event has no blank line after it.
    void finish();

    /// A reply that is not a stream.
    void read_whole(std::string_view body);

    /// Empty until the provider has given its final figures.
    [[nodiscard]] std::optional<Usage> usage() const;
    /// What the provider has reported so far, with at least a token of output for each event.
    [[nodiscard]] Usage usage_so_far() const;
    /// The cost in dollars, if the provider gave one, as OpenRouter does.
    [[nodiscard]] std::optional<Usd> cost() const { return cost_; }
    [[nodiscard]] std::optional<std::string> refusal() const { return refusal_.reason(); }
    [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }
    /// The model had begun, so there is something to pay for.
    [[nodiscard]] bool has_begun() const { return events_ > 0; }
    [[nodiscard]] bool has_ended() const { return ended_; }

private:
    void read_data(std::string_view data);
    void read_event(const Json& event);
    void read_figures(const Json& figures);

    Route route_;
    EventSplitter splitter_;
    Usage usage_;
    std::optional<Usd> cost_;
    std::optional<Fault> fault_;
    ProviderRefusal refusal_;
    std::int64_t events_ = 0; // Counts only the events that come from the model.
    bool ended_ = false;
    bool final_figures_ = false;
};

} // namespace loops::llm
