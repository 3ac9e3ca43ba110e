#include "guest/agent/editing.h"

#include "base/text.h"
#include "llm/chat_lines.h"

namespace loops::guest::agent {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string with_lf(std::string_view text) { return replace_all(std::string(text), "\r\n", "\n"); }

/// Takes from the front of `text` what makes `size` bytes of `with_lf(text)`.
std::string_view take_as_lf(std::string_view& text, std::size_t size) {
    std::size_t end = 0;
    for (; size > 0; --size) {
        end += text.substr(end).starts_with("\r\n") ? 2 : 1;
    }
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(end);
    return taken;
}

/// Whether the line that `at` is in ends with CRLF. An unended last line goes by the one before.
bool is_crlf_at(std::string_view text, std::size_t at) {
    const std::size_t next = text.find('\n', at);
    const std::size_t end = next == nowhere ? text.rfind('\n') : next;
    return end != nowhere && end > 0 && text[end - 1] == '\r';
}

std::size_t line_at(std::string_view text, std::size_t at) {
    return 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n'));
}

std::vector<std::size_t> places_of(std::string_view part, std::string_view text, std::size_t step) {
    std::vector<std::size_t> places;
    for (std::size_t at = text.find(part); at != nowhere; at = text.find(part, at + step)) {
        places.push_back(at);
    }
    return places;
}

/// Shows the place where the most of the wanted lines follow one another, ignoring indentation.
Error no_match(const std::string& text, const std::string& wanted) {
    const Strings lines = split(text, '\n');
    const Strings sought = split(trim(wanted), '\n');
    std::size_t best = 0;
    std::size_t best_run = 0;
    for (std::size_t start = 0; start < lines.size() && best_run < sought.size(); ++start) {
        std::size_t run = 0;
        while (run < sought.size() && start + run < lines.size() &&
               trim(lines[start + run]) == trim(sought[run])) {
            ++run;
        }
        if (run > best_run) {
            best = start;
            best_run = run;
        }
    }
    const auto shown = llm::numbered_lines(text, {best + 1, sought.size()}, 2000);
    if (best_run == 0 || !shown) {
        return bad_input(
            "old_text is not in the file. Read the file, and copy the text without line numbers.");
    }
    const std::string lead = best_run == sought.size() ? "These lines differ from it only in white space:\n"
                                                       : "The closest place is:\n";
    return bad_input("old_text is not in the file. " + lead + *shown);
}

/// The text without the numbers that `read` puts before its lines, if every line has one.
std::optional<std::string> without_line_numbers(const std::string& text) {
    Strings lines = split(text, '\n');
    for (std::string& line : lines) {
        const auto tab = line.find_first_not_of("0123456789");
        if (!line.empty() && (tab == 0 || tab == nowhere || line[tab] != '\t')) {
            return std::nullopt;
        }
        line.erase(0, line.empty() ? 0 : tab + 1);
    }
    const std::string bare = join(lines, "\n");
    return text.ends_with('\n') && !bare.ends_with('\n') ? bare + '\n' : bare;
}

/// The only whole lines of `text` that are `wanted` but for the blanks at their ends, which a model cannot
/// see.
std::optional<std::string> match_but_for_blanks(const std::string& text, const std::string& wanted) {
    const auto bare = [](const std::string& line) {
        return std::string_view(line).substr(0, line.find_last_not_of(" \t") + 1);
    };
    const bool is_ended = wanted.ends_with('\n');
    const Strings lines = split(text, '\n');
    const Strings sought = split(wanted.substr(0, wanted.size() - (is_ended ? 1 : 0)), '\n');
    const auto found = std::ranges::search(lines, sought, {}, bare, bare);
    if (trim(wanted).empty() || found.empty() ||
        !std::ranges::search(std::ranges::subrange(found.begin() + 1, lines.end()), sought, {}, bare, bare)
             .empty()) {
        return std::nullopt;
    }
    const bool has_line_end = found.end() != lines.end() || text.ends_with('\n');
    return join({found.begin(), found.end()}, "\n") + (is_ended && has_line_end ? "\n" : "");
}

/// The edit in LF, and as it was meant if its old_text is not in `plain` as written.
Edit edit_meant(const std::string& plain, const Edit& given) {
    Edit edit{with_lf(given.old_text), with_lf(given.new_text), given.everywhere};
    if (const auto bare = without_line_numbers(edit.old_text); bare && !contains(plain, edit.old_text)) {
        edit.old_text = *bare;
        edit.new_text = without_line_numbers(edit.new_text).value_or(edit.new_text);
    }
    if (!contains(plain, edit.old_text)) {
        edit.old_text = match_but_for_blanks(plain, edit.old_text).value_or(edit.old_text);
    }
    return edit;
}

Error many_matches(std::string_view text, const std::vector<std::size_t>& places) {
    Strings lines;
    for (std::size_t i = 0; i < std::min<std::size_t>(places.size(), 10); ++i) {
        lines.push_back(std::to_string(line_at(text, places[i])));
    }
    return bad_input("old_text occurs " + count_of(places.size(), "time") + ", first on lines " +
                     join(lines, ", ") + ". Include more of the text around it, or set replace_all.");
}

} // namespace

Result<Edited> apply_edit(std::string_view text, const Edit& edit) {
    const std::string plain = with_lf(text);
    const auto [wanted, replacement, everywhere] = edit_meant(plain, edit);
    if (wanted.empty()) {
        return bad_input("old_text is empty. Use `write` to make a file.");
    }
    if (wanted == replacement) {
        return bad_input("old_text and new_text are the same.");
    }
    // Matches that overlap are as ambiguous as any others.
    const auto places = places_of(wanted, plain, everywhere ? wanted.size() : 1);
    if (places.empty()) {
        return no_match(plain, wanted);
    }
    if (places.size() > 1 && !everywhere) {
        return many_matches(plain, places);
    }

    Edited edited{.first_line = line_at(plain, places[0]), .places = places.size()};
    std::string_view rest = text;
    for (std::size_t done = 0; const std::size_t at : places) {
        edited.text += take_as_lf(rest, at - done);
        const bool crlf = is_crlf_at(text, text.size() - rest.size());
        edited.text += crlf ? replace_all(replacement, "\n", "\r\n") : replacement;
        take_as_lf(rest, wanted.size());
        done = at + wanted.size();
    }
    edited.text += rest;
    return edited;
}

} // namespace loops::guest::agent
