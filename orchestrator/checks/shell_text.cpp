#include "checks/shell_text.h"

#include "base/enums.h"

#include <cctype>
#include <map>
#include <set>
#include <utility>

namespace loops::checks {
namespace {

bool is_prefix_word(const std::string& word) {
    return one_of(word, "if", "then", "else", "elif", "do", "while", "until", "!", "{", "}", "fi", "done",
                  "env", "time", "exec", "command", "sudo", "nice", "timeout", "xvfb-run", "npx", "uv",
                  "poetry", "pipenv", "bundle", "run") ||
           contains(word, "=") || word.starts_with('-') ||
           std::isdigit(static_cast<unsigned char>(word[0])) != 0;
}

/// Turns make's `$(NAME)` and the shell's `${NAME}` into `$NAME`, so that their brackets split nothing.
std::string with_bare_variables(std::string_view script) {
    std::string text;
    for (std::size_t i = 0; i < script.size(); ++i) {
        text += script[i];
        if (script[i] != '$' || i + 1 == script.size() || !one_of(script[i + 1], '(', '{')) {
            continue;
        }
        const auto end = script.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", i + 2);
        if (end != std::string_view::npos && one_of(script[end], ')', '}')) {
            text += script.substr(i + 2, end - i - 2);
            i = end;
        }
    }
    return text;
}

void add_call(std::string_view text, bool captured, std::vector<Call>& calls) {
    Call call{.captured = captured};
    bool is_target = false;
    for (std::string& word : words_in_line(text, "\"'")) {
        const auto arrow = word.find('>');
        if (arrow != std::string::npos) {
            call.captured = call.captured || arrow == 0;
            is_target = word.ends_with('>');
        } else if (!std::exchange(is_target, false) && !(call.words.empty() && is_prefix_word(word))) {
            call.words.push_back(std::move(word));
        }
    }
    if (!call.words.empty()) {
        calls.push_back(std::move(call));
    }
}

void add_calls_of_line(std::string_view line, std::vector<Call>& calls) {
    int substitutions = 0;
    bool in_backquotes = false;
    while (!line.empty()) {
        const std::size_t end = std::min(line.find_first_of(";&|()`"), line.size());
        const std::string_view rest = line.substr(end);
        const bool is_piped = rest.starts_with('|') && !rest.starts_with("||");
        const std::string_view piece = line.substr(0, end);
        add_call(piece, is_piped || substitutions > 0 || in_backquotes, calls);
        substitutions += rest.starts_with('(') && (piece.ends_with('$') || piece.ends_with('<')) ? 1 : 0;
        substitutions -= rest.starts_with(')') && substitutions > 0 ? 1 : 0;
        in_backquotes = in_backquotes != rest.starts_with('`');
        line = rest.substr(std::min<std::size_t>(rest.starts_with("||") ? 2 : 1, rest.size()));
    }
}

struct MakeRule {
    Strings needs;
    std::string recipe;
};

} // namespace

Strings logical_lines(std::string_view text) {
    Strings lines;
    bool goes_on = false;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        (goes_on ? lines.back() : lines.emplace_back()) += line;
        goes_on = trim(line).ends_with('\\');
        text.remove_prefix(line.size());
    }
    return lines;
}

Strings words_in_line(std::string_view line, std::string_view separators) {
    Strings words(1);
    bool in_comment = false;
    for (const char letter : line) {
        in_comment = letter != '\n' && (in_comment || (letter == '#' && words.back().empty()));
        if (in_comment || std::isspace(static_cast<unsigned char>(letter)) != 0 ||
            separators.find(letter) != std::string_view::npos) {
            words.emplace_back();
        } else {
            words.back() += letter;
        }
    }
    std::erase_if(words, [](const std::string& word) { return one_of(word, "", "\\"); });
    return words;
}

std::vector<Call> calls_in(std::string_view script) {
    std::vector<Call> calls;
    for (const std::string& line : logical_lines(with_bare_variables(script))) {
        add_calls_of_line(join(words_in_line(line), " "), calls);
    }
    return calls;
}

Strings rule_targets(std::string_view line) {
    const auto colon = line.find_first_of(":=#");
    const bool is_rule = colon != std::string_view::npos && line[colon] == ':' && !line.starts_with('\t') &&
                         !line.substr(colon).starts_with(":=") && !line.substr(colon).starts_with("::=");
    return is_rule ? words_in_line(line.substr(0, colon)) : Strings{};
}

std::string recipes_for(std::string_view makefile, Strings goals) {
    std::map<std::string, MakeRule> rules;
    Strings current;
    for (const std::string& line : logical_lines(makefile)) {
        const Strings targets = rule_targets(line);
        current = targets.empty() ? current : targets;
        for (const std::string& target : targets) {
            if (goals.empty() && !target.starts_with('.')) {
                goals.push_back(target);
            }
            const std::string rest = line.substr(line.find(':') + 1);
            const std::size_t recipe = std::min(rest.find(';'), rest.size());
            std::ranges::move(words_in_line(rest.substr(0, recipe)), std::back_inserter(rules[target].needs));
            rules[target].recipe += rest.substr(recipe);
        }
        for (const std::string& target : line.starts_with('\t') ? current : Strings{}) {
            rules[target].recipe += line.substr(std::min(line.find_first_not_of("\t @+-"), line.size()));
        }
    }
    std::string recipes;
    std::set<std::string> seen;
    while (!goals.empty()) {
        const std::string goal = std::move(goals.back());
        goals.pop_back();
        if (seen.insert(goal).second) {
            recipes += rules[goal].recipe + '\n';
            std::ranges::copy(rules[goal].needs, std::back_inserter(goals));
        }
    }
    return recipes;
}

} // namespace loops::checks
