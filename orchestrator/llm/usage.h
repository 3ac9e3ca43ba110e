#pragma once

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
    [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }
    /// The model had begun, so there is something to pay for.
    [[nodiscard]] bool has_begun() const { return begun_; }
    [[nodiscard]] bool has_ended() const { return ended_; }

private:
    void end_line();
    void read_event(const Json& event);
    void read_figures(const Json& figures);

    Route route_;
    std::string line_;
    std::string data_;
    Usage usage_;
    std::optional<Fault> fault_;
    bool begun_ = false;
    bool ended_ = false;
    bool final_figures_ = false;
};

} // namespace loops::llm
