#pragma once

// The pieces of past commits that `loops trial --strength` undoes, and their order. Nothing here has effects.

#include "checks/check_files.h"
#include "git/hunks.h"
#include "model/common.h"

namespace loops::trial {

/// One hunk of a commit, at its place in the base.
struct Piece {
    CommitId commit;
    std::string subject; // Of the commit.
    std::string path;
    git::LineRange lines;       // Empty if the commit only removed lines.
    std::string old_text;       // What stood there before.
    bool is_whole_file = false; // The commit added the file, so undoing it removes the file.
};

/// Whether this file of the base is code, which the check should guard.
bool is_checked_code(const checks::CheckFiles& files, const std::string& path, std::string_view text);

struct FileHistory {
    std::string path;                  // In the base.
    std::optional<std::string> before; // Empty if the commit added the file.
    std::string after;
    std::string base;
};

/// The hunks of one commit in one file that change code and still apply to the base. Their `commit` and
/// `subject` are left empty.
std::vector<Piece> pieces_of(const FileHistory& file);

/// The base's version of the piece's file without the piece. The tests in that file stay as they are.
std::string undone(const Piece& piece, const std::string& base);

/// Orders pieces, given newest first, so that the first few of them cover many files and commits.
std::vector<Piece> spread(std::vector<Piece> pieces);

} // namespace loops::trial
