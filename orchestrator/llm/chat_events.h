#pragma once

#include "base/json_fwd.h"

#include <functional>
#include <string>
#include <vector>

namespace loops::llm {

/// Splits a stream of server-sent events, and hands over the data of each. Takes any bytes.
class EventSplitter {
public:
    using Take = std::function<void(std::string_view data)>;

    /// The next part of the stream, cut anywhere.
    void feed(std::string_view chunk, const Take& take);
    /// For a stream whose last event has no blank line after it.
    void finish(const Take& take) { feed("\n\n", take); }

private:
    std::string line_;
    std::string data_;
};

/// The data with which Chat Completions ends a stream.
constexpr std::string_view end_of_stream = "[DONE]";

struct Stream {
    std::vector<Json> events;
    bool is_closed = false; // By `end_of_stream`, or because the body was one object.
};

/// The events in a whole body. What is not JSON is passed over.
Stream read_stream(std::string_view body);

} // namespace loops::llm
