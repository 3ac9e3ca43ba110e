#include "base/secrets.h"
#include "cli/inputs.h"
#include "cli/pager.h"
#include "cli/screens.h"
#include "cli/spelling.h"
#include "views/diffs.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::cli {
namespace {

Exit print_stat(const Arguments& arguments, Store& store) {
    if (arguments.has("--json")) {
        out().json(commands::perform("changes", store, {{"id", arguments.text("ID")}}));
        return Exit::success;
    }
    const auto files = views::changed_files(store, arguments.text("ID"));
    std::vector<Line> rows;
    std::vector<git::Change> changes;
    for (const views::ChangedFile& file : files) {
        const git::Change& change = file.change;
        changes.push_back(change);
        rows.push_back(
            {{change.old_path.empty() ? change.path : change.old_path + " → " + change.path},
             {views::size_of_change(file)},
             {change.kind == git::ChangeKind::modified ? "" : std::string(name_of(change.kind)), Tone::faint},
             {one_of(file.fold, landing::Fold::none, landing::Fold::binary) ? ""
                                                                            : std::string(name_of(file.fold)),
              Tone::faint}});
    }
    const Pager pager;
    out().table(rows, 0);
    out().say(git::size_of(changes).text(), Tone::strong);
    return Exit::success;
}

void print_patch(std::string_view patch, bool is_for_person) {
    if (!is_for_person || patch.empty()) {
        out().write(patch);
        return;
    }
    patch.remove_suffix(patch.ends_with('\n') ? 1 : 0);
    for (const std::string& line : split(masked(std::string(patch)), '\n')) {
        out().say(line, tui::patch_tone(line));
    }
}

Exit diff_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    if (arguments.has("--stat")) {
        return print_stat(arguments, store);
    }
    const bool is_for_person = isatty(STDOUT_FILENO) != 0 && !arguments.has("--json");
    const views::DiffRequest request{is_for_person && !arguments.has("--full"),
                                     optional_value(arguments, "PATH")};
    if (arguments.has("--json")) {
        const auto [patch, is_live] =
            views::diff(store, arguments.text("ID"), request, std::numeric_limits<Bytes>::max());
        out().json(Json{{"patch", patch}, {"live", is_live}});
        return Exit::success;
    }
    store.find(arguments.text("ID")); // A wrong id is told before a pager takes the screen.
    const Pager pager;
    std::string unwritten;
    bool is_exact = true;
    const auto flush = [&] {
        print_patch(unwritten, is_for_person);
        is_exact = is_exact && printable(unwritten) == unwritten;
        unwritten.clear();
    };
    // It is written file by file, because a secret that is cut in two would not be masked.
    const bool is_live = views::read_diff(store, arguments.text("ID"), request, [&](std::string_view piece) {
        if (const auto next_file = piece.rfind("\ndiff --git "); next_file != std::string_view::npos) {
            unwritten += piece.substr(0, next_file + 1);
            piece.remove_prefix(next_file + 1);
            flush();
        } else if (unwritten.ends_with('\n') && piece.starts_with("diff --git ")) {
            flush();
        }
        unwritten += piece;
        return true;
    });
    if (unwritten.empty()) {
        err().say("No changes.", Tone::faint);
    }
    flush();
    if (is_live) {
        err().say("Its agent is still at work.", Tone::faint);
    }
    if (!is_exact) {
        err().say("Bytes that are not printable were left out. The job's changes.patch in results/ is exact.",
                  Tone::uneasy);
    }
    return Exit::success;
}

} // namespace

Verb diff_verb() {
    return {
        "diff",
        "Print a card's changes, source first",
        {card_word(),
         {"PATH", Takes::optional_word, "Only this file"},
         {"--stat", Takes::nothing, "List the files and their sizes"},
         {"--full", Takes::nothing, "On a terminal, do not fold lockfiles, generated files and binaries"}},
        diff_command};
}

} // namespace loops::cli
