#pragma once

#include "base/json_fwd.h"
#include "base/text.h"
#include "tui/tones.h"

namespace loops::cli {

using tui::Line;
using tui::Span;
using tui::Tone;
using tui::tone_of;

/// Thrown when the program that reads stdout has had enough, as `head` does. It is no failure.
struct ReaderGone : std::exception {};

/// The only way to print. Text is made printable and masked; colour is added after that, and only on
/// a terminal. A failure to write stdout is thrown; stderr has nowhere to report one.
class Output {
public:
    explicit Output(int fd);

    void write(std::string_view text) const;
    void line(const Line& spans = {}) const;
    void say(const std::string& text, Tone tone = Tone::plain) const { line({{text, tone}}); }
    /// Each line of `text` behind `indent` spaces. Nothing for no text.
    void indented(std::string_view text, std::size_t indent, Tone tone = Tone::plain) const;
    /// With the columns lined up.
    void table(std::vector<Line> rows, std::size_t indent = 2) const;
    void json(const Json& document, int indent = 2) const;

private:
    void send(std::string_view bytes) const;

    int fd_;
    bool coloured_;
};

const Output& out();
const Output& err();

/// `rows` with their columns lined up, each cell on one line.
std::vector<Line> aligned(std::vector<Line> rows, std::size_t indent = 2);

} // namespace loops::cli
