#include "git/patch.h"

#include "base/ids.h"
#include "git/changes.h"
#include "git/diffs.h"

#include <fcntl.h>

namespace loops::git {
namespace {

/// A file that became a link must be written as deleted and added, and the search for renames
/// would join the two into something that `git apply` refuses.
bool has_change_of_type(const DiffPtr& diff) {
    const auto path = [&](std::size_t i) {
        return std::string_view(git_diff_get_delta(diff.get(), i)->new_file.path);
    };
    for (std::size_t i = 1; i < git_diff_num_deltas(diff.get()); ++i) {
        if (path(i) == path(i - 1)) {
            return true;
        }
    }
    return false;
}

std::string patch_of_file(const DiffPtr& diff, std::size_t i) {
    Buffer buffer;
    if (const auto lines = acquire<PatchPtr>("compare files", git_patch_from_diff, diff.get(), i)) {
        check(git_patch_to_buf(&buffer, lines.get()), "write a patch");
    }
    std::string text = buffer.text();
    // libgit2 says that a binary file differs when only its name or mode does, and `git apply` then fails.
    const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
    const auto notice = text.find("\nBinary files ");
    if (notice != std::string::npos && git_oid_equal(&delta.old_file.id, &delta.new_file.id) != 0) {
        text.resize(notice + 1);
    }
    return text;
}

} // namespace

bool Patch::empty() const {
    if (from == to) {
        return true;
    }
    const Repository repository(mirror);
    return repository.commit(from).tree == repository.commit(to).tree;
}

void Patch::read(const Sink& sink) const {
    if (from == to) {
        return;
    }
    const Repository repository(mirror);
    const DiffPtr diff = diff_commits(repository, from, to, GIT_DIFF_SHOW_BINARY);
    if (has_large_file(repository, diff)) {
        run_diff_tree(*this, {"--patch", "--binary", "--full-index"}, sink);
        return;
    }
    if (!has_change_of_type(diff)) {
        find_renames(diff);
    }
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()) && sink(patch_of_file(diff, i)); ++i) {
    }
}

void Patch::read_files(const std::vector<Change>& changes, const Sink& sink) const {
    const Repository repository(mirror);
    const DiffPtr diff = diff_commits(repository, from, to, GIT_DIFF_SHOW_BINARY);
    if (!has_change_of_type(diff)) {
        const auto turn = turn_for_large_file(has_large_file(repository, diff));
        find_renames(diff);
    }
    std::multimap<std::string_view, std::size_t> deltas;
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
        deltas.emplace(git_diff_get_delta(diff.get(), i)->new_file.path, i);
    }
    bool wants_more = true;
    const auto take = [&](std::string_view piece) { return wants_more = sink(piece); };
    for (auto change = changes.begin(); change != changes.end() && wants_more; ++change) {
        // A rename that was not looked for is a deletion and an addition.
        for (const std::string& path : Strings{change->old_path, change->path}) {
            const auto [first, last] = deltas.equal_range(path);
            for (auto each = first; each != last && wants_more; ++each) {
                const git_diff_delta& delta = *git_diff_get_delta(diff.get(), each->second);
                if (path != change->path && delta.status != GIT_DELTA_DELETED) {
                    continue;
                }
                if (is_large(repository, delta)) {
                    const char* filter =
                        delta.status == GIT_DELTA_DELETED ? "--diff-filter=DT" : "--diff-filter=AMR";
                    run_diff_tree(*this, {"--patch", "--binary", "--full-index", filter}, take,
                                  {delta.old_file.path, delta.new_file.path});
                } else {
                    take(patch_of_file(diff, each->second));
                }
            }
        }
    }
}

std::string Patch::beginning(Bytes size) const {
    std::string text;
    read([&](std::string_view piece) {
        return text.append(piece.substr(0, size - text.size())).size() < size;
    });
    return text;
}

void Patch::save(const fs::path& file) const {
    fs::create_directories(file.parent_path());
    const fs::path draft = file.parent_path() / (".draft-" + random_id());
    const auto saved = guarded([&] {
        const Fd output(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        const auto require = [&](bool went_well) {
            return went_well ? true : throw system_failure("cannot write " + file.string());
        };
        require(bool(output));
        read([&](std::string_view piece) { return require(bool(write_all(output.get(), piece))); });
        fs::rename(draft, file);
    });
    if (!saved) {
        unlink(draft.c_str());
        throw Error(saved.error());
    }
}

Patch patch_of_commit(const fs::path& mirror, const CommitId& commit) {
    return {mirror, commit.empty() ? commit : first_parent(mirror, commit), commit};
}

} // namespace loops::git
