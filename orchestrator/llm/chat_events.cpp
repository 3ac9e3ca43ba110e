#include "llm/chat_events.h"

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

namespace loops::llm {
namespace {

/// The last event of Responses repeats the whole reply. A longer one is cut, and so is not understood.
constexpr Bytes max_event_size = 8 * mib;

void append_within_event(std::string& text, std::string_view more) {
    text.append(more.substr(0, max_event_size - text.size()));
}

} // namespace

void EventSplitter::feed(std::string_view chunk, const Take& take) {
    for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
        append_within_event(line_, chunk.substr(0, end));
        chunk.remove_prefix(end + 1);
        if (line_.starts_with("data:")) {
            append_within_event(data_, std::string_view(line_).substr(5));
        } else if (trim(line_).empty() && !data_.empty()) {
            take(trim(data_));
            data_.clear();
        }
        line_.clear();
    }
    append_within_event(line_, chunk);
}

Stream read_stream(std::string_view body) {
    Stream stream;
    if (auto whole = parse_json(body)) {
        stream.events.push_back(std::move(*whole));
        stream.is_closed = true;
        return stream;
    }
    const auto take = [&](std::string_view data) {
        stream.is_closed = stream.is_closed || data == end_of_stream;
        if (auto event = parse_json(data)) {
            stream.events.push_back(std::move(*event));
        }
    };
    EventSplitter splitter;
    splitter.feed(body, take);
    splitter.finish(take);
    return stream;
}

} // namespace loops::llm
