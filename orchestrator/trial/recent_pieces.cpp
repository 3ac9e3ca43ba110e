#include "trial/recent_pieces.h"

#include "git/changes.h"
#include "landing/trees.h"

namespace loops::trial {
namespace {

constexpr std::size_t most_commits = 100;
constexpr std::size_t enough_pieces = 1000;

/// Goes back from the base, one commit at a time.
class PieceFinder {
public:
    PieceFinder(const fs::path& mirror, const CommitId& base, const JobOptions& options)
        : mirror_(mirror), repository_(mirror), base_(repository_.commit(base).tree),
          files_(landing::check_files(repository_, base_, options, Check::verify)) {}

    RecentPieces find(CommitId id, const std::stop_token& stop) {
        RecentPieces found;
        while (found.commits < most_commits && found.pieces.size() < enough_pieces &&
               !stop.stop_requested()) {
            const git::Commit commit = repository_.commit(id);
            if (commit.parents.empty()) {
                break;
            }
            const std::vector<git::Change> changes = git::changes(mirror_, commit.parents.front(), id);
            for (std::size_t i = 0; i < changes.size() && !stop.stop_requested(); ++i) {
                for (Piece& piece : pieces_in(commit, changes[i])) {
                    piece.commit = id;
                    piece.subject = one_line(commit.message.substr(0, commit.message.find('\n')));
                    found.pieces.push_back(std::move(piece));
                }
            }
            note_renames(changes);
            ++found.commits;
            id = commit.parents.front();
        }
        found.pieces = spread(std::move(found.pieces));
        return found;
    }

private:
    [[nodiscard]] std::string path_in_base(const std::string& path) const {
        const auto renamed = renamed_.find(path);
        return renamed == renamed_.end() ? path : renamed->second;
    }

    void note_renames(const std::vector<git::Change>& changes) {
        std::map<std::string, std::string> earlier;
        for (const git::Change& change : changes) {
            if (change.kind == git::ChangeKind::renamed) {
                earlier[change.old_path] = path_in_base(change.path);
            }
        }
        earlier.merge(renamed_);
        renamed_ = std::move(earlier);
    }

    [[nodiscard]] std::string text_at(const TreeId& tree, const std::string& path) const {
        return landing::text_of(repository_, repository_.entry(tree, path));
    }

    [[nodiscard]] std::vector<Piece> pieces_in(const git::Commit& commit, const git::Change& change) const {
        FileHistory file{.path = path_in_base(change.path)};
        file.base = text_at(base_, file.path);
        if (file.base.empty() || !is_checked_code(files_, file.path, file.base)) {
            return {};
        }
        file.after = text_at(commit.tree, change.path);
        if (change.kind != git::ChangeKind::added) {
            file.before = text_at(repository_.commit(commit.parents.front()).tree,
                                  change.kind == git::ChangeKind::renamed ? change.old_path : change.path);
        }
        return file.after.empty() ? std::vector<Piece>{} : pieces_of(file);
    }

    fs::path mirror_;
    git::Repository repository_;
    TreeId base_;
    checks::CheckFiles files_;
    std::map<std::string, std::string> renamed_; // From a path in the commit at hand to that in the base.
};

} // namespace

RecentPieces recent_pieces(const fs::path& mirror, const CommitId& base, const JobOptions& options,
                           const std::stop_token& stop) {
    return PieceFinder(mirror, base, options).find(base, stop);
}

TreeId tree_without(const git::Repository& repository, const TreeId& tree, const Piece& piece) {
    landing::TreeEditor editor(repository, tree);
    const git::Entry entry = repository.entry(tree, piece.path).value();
    if (piece.is_whole_file) {
        editor.set(piece.path, std::nullopt);
    } else {
        editor.write(entry, undone(piece, repository.blob(entry.id)));
    }
    return editor.finish();
}

} // namespace loops::trial
