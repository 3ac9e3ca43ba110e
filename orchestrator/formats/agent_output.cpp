#include "formats/agent_output.h"

#include "base/events.h"
#include "base/json.h"
#include "formats/placeholders.h"

namespace loops::formats {
namespace {

/// Any value as words, with none of JSON's punctuation.
std::string in_words(const Json& value) {
    if (!value.is_structured()) {
        return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : json_text(value);
    }
    Strings parts;
    for (const auto& item : value.items()) {
        parts.push_back((value.is_object() ? item.key() + ": " : "") + in_words(item.value()));
    }
    return join(parts, ", ");
}

/// Agents quote the body of a provider's error, of which only the message is for people.
std::string without_error_body(const std::string& text) {
    const std::size_t start = text.find('{');
    const Json body = start == std::string::npos ? Json() : event_on(std::string_view(text).substr(start));
    const std::string message = text_member(member(body, "error"), "message");
    return message.empty() ? text : text.substr(0, start) + message;
}

std::string filled_from(const Json& event, std::string_view form) {
    std::string text;
    for (const Piece& piece : pieces_of(form)) {
        text += piece.is_name ? without_error_body(in_words(value_at(event, piece.text))) : piece.text;
    }
    return text;
}

template <typename Rule> const Rule* rule_for(const std::vector<Rule>& rules, const Json& event) {
    const auto found =
        std::ranges::find_if(rules, [&](const Rule& rule) { return event_matches(event, rule.when); });
    return found == rules.end() ? nullptr : &*found;
}

void add_paragraph(std::string& transcript, std::string_view text) {
    if (!trim(text).empty()) {
        transcript.append(text.substr(0, text.find_last_not_of(" \n") + 1)).push_back('\n');
    }
}

void transcribe(const Preset& preset, const Json& value, std::string& transcript) {
    if (value.is_array()) {
        for (const Json& item : value) {
            transcribe(preset, item, transcript);
        }
    } else if (!value.is_object()) {
        add_paragraph(transcript, in_words(value));
    } else if (const TranscriptRule* rule = rule_for(preset.transcript, value)) {
        add_paragraph(transcript, filled_from(value, rule->show));
        if (!rule->each.empty()) {
            transcribe(preset, value_at(value, rule->each), transcript);
        }
    }
}

/// The mark that a log has where its middle was dropped.
bool is_gap(std::string_view line) { return line.starts_with('[') && line.ends_with(log_gap_ending); }

} // namespace

std::string transcript_of(const Preset& preset, std::string_view output) {
    if (preset.transcript.empty()) {
        return std::string(output);
    }
    std::string transcript;
    bool after_gap = false;
    for (const std::string& line : split(output, '\n')) {
        if (const Json event = event_on(line); !event.is_null()) {
            transcribe(preset, event, transcript);
        } else if (!after_gap && !line.starts_with("{\"")) { // Skips events that a gap cut in two.
            add_paragraph(transcript, line);
        }
        after_gap = is_gap(line);
    }
    return transcript;
}

std::optional<AgentResult> reported_result(const Preset& preset, std::string_view text) {
    const Json event = preset.result_file.empty() ? last_event(text) : event_on(trim(text));
    const ResultRule* rule = rule_for(preset.results, event);
    if (rule == nullptr) {
        return std::nullopt;
    }
    return AgentResult{.status = rule->failed ? ResultStatus::failed : ResultStatus::done,
                       .summary = std::string(trim(filled_from(event, rule->summary)))};
}

} // namespace loops::formats
