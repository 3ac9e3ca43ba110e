#include "trial/pieces.h"

#include "checks/inline_tests.h"
#include "trial/code_text.h"

#include <map>

namespace loops::trial {
namespace {

// Changes so close together are most often halves of one, and undoing a half would only break the syntax.
constexpr unsigned lines_within_piece = 3;

/// Where the line with this number, counted from 0, begins.
std::size_t offset_of_line(std::string_view text, std::size_t line) {
    std::size_t offset = 0;
    for (; line > 0 && offset < text.size(); --line) {
        offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
    }
    return offset;
}

/// Where `lines` are after the `later` changes, unless one of those has changed them.
std::optional<git::LineRange> followed(git::LineRange lines, const std::vector<git::Hunk>& later) {
    std::size_t begin = lines.begin;
    for (const auto& [before, after] : later) {
        // Removed lines have no place to go back to once a neighbour has changed.
        const bool touches = lines.size() == 0 && before.begin <= lines.begin && lines.begin <= before.end;
        if (touches || (before.begin < lines.end && lines.begin < before.end)) {
            return std::nullopt;
        }
        if (before.end <= lines.begin) {
            begin = after.end + (lines.begin - before.end);
        }
    }
    return git::LineRange{begin, begin + lines.size()};
}

/// Scripts of CI, and the tools' own folders.
bool is_beside_the_product(std::string_view path) {
    return path.starts_with("ci/") || path.starts_with('.') || contains(path, "/.");
}

} // namespace

bool is_checked_code(const checks::CheckFiles& files, const std::string& path, std::string_view text) {
    const bool is_script = checks::extension_of(path).empty() && text.starts_with("#!");
    // `kind_of` takes every file for code if the command runs none, as `true` does.
    const bool is_named_as_check =
        checks::is_test_path(path) || checks::is_settings_path(path) || checks::is_build_path(path);
    return (checks::is_source(path) || is_script) && files.kind_of(path) == checks::FileKind::code &&
           !is_named_as_check && !checks::is_prose(path) && !is_beside_the_product(path) && !has(text, '\0');
}

std::vector<Piece> pieces_of(const FileHistory& file) {
    const std::string before = file.before.value_or("");
    const std::vector<git::Hunk> later = git::hunks(file.after, file.base);
    const std::string code = code_text(file.path, file.base);
    std::vector<Piece> pieces;
    for (const git::Hunk& hunk : git::hunks(before, file.after, lines_within_piece)) {
        const auto lines = followed(hunk.after, later);
        if (!lines) {
            continue;
        }
        const std::size_t start = offset_of_line(before, hunk.before.begin);
        Piece piece{.path = file.path,
                    .lines = *lines,
                    .old_text = before.substr(start, offset_of_line(before, hunk.before.end) - start),
                    .is_whole_file = !file.before && later.empty()};
        if (code_text(file.path, undone(piece, file.base)) != code) {
            pieces.push_back(std::move(piece));
        }
    }
    return pieces;
}

std::string undone(const Piece& piece, const std::string& base) {
    const std::string rest = base.substr(offset_of_line(base, piece.lines.end));
    std::string text = base.substr(0, offset_of_line(base, piece.lines.begin)) + piece.old_text;
    text += (text.empty() || text.ends_with('\n') || rest.empty() ? "" : "\n") + rest;
    return checks::may_hold_tests(piece.path) ? checks::with_old_tests({{piece.path, base, text}}).front()
                                              : text;
}

std::vector<Piece> spread(std::vector<Piece> pieces) {
    struct Waiting {
        Piece* piece;
        int* of_file; // How many pieces of its file have been taken.
        int* of_commit;
    };
    std::map<std::string, int> by_file;
    std::map<std::string, int> by_commit;
    std::vector<Waiting> waiting;
    waiting.reserve(pieces.size());
    for (Piece& piece : pieces) {
        waiting.push_back({&piece, &by_file[piece.path], &by_commit[piece.commit]});
    }
    std::vector<Piece> ordered;
    while (!waiting.empty()) {
        const auto next = std::ranges::min_element(
            waiting, {}, [](const Waiting& each) { return *each.of_file + *each.of_commit; });
        ++*next->of_file;
        ++*next->of_commit;
        ordered.push_back(std::move(*next->piece));
        waiting.erase(next);
    }
    return ordered;
}

} // namespace loops::trial
