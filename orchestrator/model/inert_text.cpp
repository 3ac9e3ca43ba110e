#include "model/inert_text.h"

#include "base/secrets.h"

namespace loops::inline model {
namespace {

constexpr std::string_view blanks = " \t\n";

/// The words of GitHub, GitLab and Gitea together.
constexpr auto closing_words =
    names("close", "closes", "closed", "closing", "fix", "fixes", "fixed", "fixing", "resolve", "resolves",
          "resolved", "resolving", "implement", "implements", "implemented", "implementing", "reopen",
          "reopens", "reopened");

bool is_letter_or_digit(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

/// The run of letters with which `text` ends, in lower case, and what stands before it.
std::pair<std::string, std::string_view> last_word(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \t\n:*_`") + 1);
    std::size_t start = text.size();
    while (start > 0 && is_letter_or_digit(text[start - 1])) {
        --start;
    }
    return {lower(text.substr(start)), text.substr(0, start)};
}

bool ends_in_closing_word(std::string_view text) {
    const auto [word, before] = last_word(text);
    return has(closing_words, one_of(word, "issue", "issues") ? last_word(before).first : word);
}

/// Where in a word "#12", "!12", "owner/repo#12", "GH-12" or an issue's URL begins, if the word is one.
std::size_t reference_start(std::string_view word) {
    const std::string small = lower(word);
    for (const std::string_view sign : {"#", "!", "gh-", "/issues/", "/pull/", "/pulls/", "/work_items/"}) {
        const auto at = small.find(sign);
        const auto digit = at + sign.size();
        if (at != std::string::npos && digit < small.size() &&
            std::isdigit(static_cast<unsigned char>(small[digit])) != 0) {
            // In "fixes:#12" and "fixes#12" the closing word is part of this one.
            const auto colon = small.find(':');
            if (colon < at && ends_in_closing_word(word.substr(0, colon))) {
                return colon + 1;
            }
            return ends_in_closing_word(word.substr(0, at)) && !contains(word.substr(0, at), "/") ? at : 0;
        }
    }
    return std::string_view::npos;
}

std::string without_closings(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, std::max<std::size_t>(text.find_first_of(blanks), 1));
        const std::size_t start = reference_start(word);
        const std::size_t end = word.find_last_not_of(".,;:?!") + 1;
        result += word.substr(0, start);
        if (start != std::string_view::npos) {
            const bool closes = word[start] != '(' && ends_in_closing_word(result);
            result.append(closes ? "(" : "")
                .append(word.substr(start, end - start))
                .append(closes ? ")" : "")
                .append(word.substr(end));
        }
        text.remove_prefix(word.size());
    }
    return result;
}

} // namespace

std::string inert_text(std::string_view text) {
    // The text is masked first, because a secret with a joiner in it would no longer be recognised.
    const std::string plain = without_closings(printable(masked(std::string(text))));
    std::string result;
    for (std::size_t at = 0; at < plain.size(); ++at) {
        result += plain[at];
        const bool begins_name =
            at + 1 < plain.size() && (is_letter_or_digit(plain[at + 1]) || plain[at + 1] == '_');
        if (plain[at] == '@' && begins_name && (at == 0 || !is_letter_or_digit(plain[at - 1]))) {
            result += "\u2060";
        }
    }
    return result;
}

Task with_inert_words(Task task) {
    const auto defuse = [](std::string& text) { text = inert_text(text); };
    if (!one_of(task.origin, Origin::spec, Origin::review)) {
        defuse(task.title);
        defuse(task.body);
        std::ranges::for_each(task.acceptance_criteria, defuse);
    }
    defuse(task.report.summary);
    defuse(task.report.commit_message);
    defuse(task.why.reason);
    std::ranges::for_each(task.report.assumptions, defuse);
    std::ranges::for_each(task.report.notes, defuse);
    std::ranges::for_each(task.work.left_out, defuse, &LeftOut::path);
    std::ranges::for_each(task.work.left_out, defuse, &LeftOut::reason);
    return task;
}

} // namespace loops::inline model
