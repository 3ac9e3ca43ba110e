#pragma once

#include "cli/terminal.h"
#include "cli/typed_line.h"
#include "cli/verbs.h"

namespace loops::cli {

struct Prompt {
    std::string flag; // Answers in the person's place, once.
    std::string text;
    std::string usual; // What Enter alone gives.
    Echo echo = Echo::on;
};

/// The questions of `loops init`. An answer comes from its flag, else from the terminal. Where nobody can be
/// asked, a question takes its usual answer, and a failure ends the command.
class Dialogue {
public:
    /// A flag that names the source of a secret has the secret itself in `answers`.
    Dialogue(Arguments answers, bool may_ask, std::stop_source stop);

    [[nodiscard]] const Arguments& flags() const { return flags_; }
    [[nodiscard]] bool may_ask() const { return may_ask_; }
    [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }
    /// Whether the flag has an answer that has not been used yet.
    [[nodiscard]] bool has_answer(const std::string& flag) const { return unused_.contains(flag); }

    /// Throws after Ctrl-C or the end of input. So does each question.
    void heed_stop() const;

    std::string ask(const Prompt& question);
    /// A text of several lines.
    std::string ask_text(const Prompt& question);
    /// Yes if `flag` was given, and no if nobody can be asked.
    bool confirm(const std::string& flag, const std::string& text, bool usual);

    /// False if `work` throws, once the person has been told why.
    bool attempt(const std::function<void()>& work);
    /// Asks until `use` takes an answer without throwing. False for an empty answer.
    bool ask_until(const Prompt& question, const std::function<void(const std::string&)>& use);

    void heading(const std::string& text) const;
    void say(const std::string& text, Tone tone = Tone::plain) const;

private:
    std::string read_line(const std::string& prompt, Echo echo);

    Arguments flags_;
    std::map<std::string, Strings> unused_;
    bool may_ask_;
    std::stop_source stop_;
    const Output& output_;
};

} // namespace loops::cli
