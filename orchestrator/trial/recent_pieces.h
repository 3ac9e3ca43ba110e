#pragma once

#include "git/repository.h"
#include "model/spec.h"
#include "trial/pieces.h"

#include <stop_token>

namespace loops::trial {

struct RecentPieces {
    std::size_t commits = 0;   // That were read. A repository's first commit is not among them.
    std::vector<Piece> pieces; // In the order in which to try them.
};

/// Reads the commits that lead to `base`. A merge counts as one commit with all that it brought in. Gives
/// what it has found so far if `stop` comes.
RecentPieces recent_pieces(const fs::path& mirror, const CommitId& base, const JobOptions& options,
                           const std::stop_token& stop);

/// The base's `tree` with the piece undone.
TreeId tree_without(const git::Repository& repository, const TreeId& tree, const Piece& piece);

} // namespace loops::trial
