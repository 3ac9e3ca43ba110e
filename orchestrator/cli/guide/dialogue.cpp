#include "cli/guide/dialogue.h"

#include "base/result.h"

namespace loops::cli {

Dialogue::Dialogue(Arguments answers, bool may_ask, std::stop_source stop)
    : flags_(std::move(answers)), unused_(flags_.given), may_ask_(may_ask), stop_(std::move(stop)),
      output_(flags_.has("--json") ? err() : out()) {}

void Dialogue::heed_stop() const {
    if (stop_.stop_requested()) {
        throw Error("stopped. What was saved is kept, and the same command goes on from there");
    }
}

std::string Dialogue::read_line(const std::string& prompt, Echo echo) {
    const auto line = typed_line(prompt, echo, stop());
    if (!line) {
        stop_.request_stop();
    }
    heed_stop();
    return line.value_or("");
}

std::string Dialogue::ask(const Prompt& question) {
    heed_stop();
    if (unused_.erase(question.flag) > 0) {
        return flags_.text(question.flag);
    }
    if (!may_ask_) {
        return question.usual;
    }
    // The rest of a paste, such as the second half of a CRLF, must not answer the next question.
    drop_typed_ahead();
    const std::string usual = question.usual.empty() ? "" : " [" + question.usual + ']';
    const std::string answer(trim(read_line("  " + question.text + usual + ": ", question.echo)));
    if (question.echo == Echo::off) {
        drop_typed_ahead();
    }
    return answer.empty() ? question.usual : answer;
}

std::string Dialogue::ask_text(const Prompt& question) {
    if (has_answer(question.flag) || !may_ask_) {
        return ask(question);
    }
    // An empty line cannot end it, since the rest of a pasted text would then reach the shell.
    say(question.text + "\nEnd with a line that holds only a dot.");
    std::string text;
    for (std::string line; trim(line = read_line("  > ", Echo::on)) != ".";) {
        text += line + '\n';
    }
    return std::string(trim(text));
}

bool Dialogue::confirm(const std::string& flag, const std::string& text, bool usual) {
    if (flags_.has(flag) || !may_ask_) {
        return flags_.has(flag);
    }
    for (;;) {
        drop_typed_ahead();
        const std::string answer =
            lower(trim(read_line("  " + text + (usual ? " [Y/n] " : " [y/N] "), Echo::on)));
        if (one_of(answer, "", "y", "yes", "n", "no")) {
            return answer.empty() ? usual : answer.starts_with('y');
        }
    }
}

bool Dialogue::attempt(const std::function<void()>& work) {
    const auto done = guarded(work);
    heed_stop();
    if (!may_ask_) {
        done.value();
    } else if (!done) {
        say(done.error().message(), Tone::bad);
    }
    return bool(done);
}

bool Dialogue::ask_until(const Prompt& question, const std::function<void(const std::string&)>& use) {
    for (std::string answer = ask(question); !answer.empty(); answer = ask(question)) {
        if (attempt([&] { use(answer); })) {
            return true;
        }
    }
    return false;
}

void Dialogue::heading(const std::string& text) const {
    output_.line();
    output_.say(text, Tone::strong);
}

void Dialogue::say(const std::string& text, Tone tone) const { output_.indented(text, 2, tone); }

} // namespace loops::cli
