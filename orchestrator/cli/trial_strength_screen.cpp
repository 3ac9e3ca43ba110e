// What `loops trial --strength` has found.

#include "cli/screens.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

using trial::Verdict;

std::string place_of_piece(const trial::Piece& piece) {
    const auto& [begin, end] = piece.lines;
    if (piece.is_whole_file) {
        return "the whole file";
    }
    if (begin == end) {
        return begin == 0 ? "a removal at the top" : fmt::format("a removal after line {}", begin);
    }
    return begin + 1 == end ? fmt::format("line {}", end) : fmt::format("lines {}-{}", begin + 1, end);
}

void print_verdicts(const trial::Strength& strength) {
    const auto lost = std::ranges::find(strength.tried, Verdict::none, &trial::TriedPiece::verdict);
    const std::string why_lost = lost == strength.tried.end() ? "" : lost->reason;
    for (const auto& [verdict, words] : std::initializer_list<std::pair<Verdict, std::string>>{
             {Verdict::assertion, "failed a test's assertion"},
             {Verdict::error, "only failed to build or load, or raised an error"},
             {Verdict::hang, "hung"},
             {Verdict::failure, "failed, and the output does not say how"},
             {Verdict::unnoticed, "went unnoticed"},
             {Verdict::none, "got no verdict, and did not count. " + why_lost}}) {
        if (const std::size_t count = strength.count(verdict); count > 0) {
            out().say(fmt::format("  {:4}  {}", count, words));
        }
    }
}

void print_blind_files(const std::vector<trial::BlindFile>& files) {
    if (!files.empty()) {
        out().line();
        out().say("Where it is blind:", Tone::strong);
    }
    for (const trial::BlindFile& file : files) {
        out().line({{"  " + single_spaced(file.path)},
                    {fmt::format("  {} of {} unnoticed", file.unnoticed.size(), file.judged), Tone::uneasy}});
        std::vector<Line> rows;
        rows.reserve(file.unnoticed.size());
        for (const trial::Piece& piece : file.unnoticed) {
            rows.push_back({{place_of_piece(piece)},
                            {std::string(head(piece.commit, 8)), Tone::faint},
                            {one_line(piece.subject, 60)}});
        }
        out().table(std::move(rows), 4);
    }
}

} // namespace

void print_strength(const trial::Strength& strength) {
    out().line();
    if (const std::size_t judged = strength.judged(); judged > 0) {
        out().say(fmt::format("Strength: `verify` noticed {} of {} undone ({}%)", strength.noticed(),
                              count_of(judged, "piece"), 100 * strength.noticed() / judged),
                  Tone::strong);
    } else {
        out().say("Strength: not measured", Tone::strong);
    }
    print_verdicts(strength);
    if (strength.pieces > 0) {
        out().say(fmt::format("  Tried {} of {} of code from the last {}, in {}.", strength.tried.size(),
                              count_of(strength.pieces, "piece"), count_of(strength.commits, "commit"),
                              duration_text(std::chrono::ceil<std::chrono::seconds>(strength.took))));
    }
    out().indented(strength.reason(), 2, Tone::uneasy);
    out().indented(strength.output, 4, Tone::faint);
    print_blind_files(strength.blind_files());
}

} // namespace loops::cli
