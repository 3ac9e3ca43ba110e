#include "git/diffs.h"

#include "base/process.h"

namespace loops::git {

DiffPtr diff_commits(const Repository& repository, const CommitId& from, const CommitId& to,
                     std::uint32_t flags) {
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = flags;
    options.id_abbrev = 40; // `git apply` takes a binary patch only with whole names.
    return acquire<DiffPtr>("compare commits", git_diff_tree_to_tree, raw(repository),
                            load_tree(repository, repository.commit(from).tree).get(),
                            load_tree(repository, repository.commit(to).tree).get(), &options);
}

void find_renames(const DiffPtr& diff) {
    const git_diff_find_options options{.version = GIT_DIFF_FIND_OPTIONS_VERSION,
                                        .flags = GIT_DIFF_FIND_RENAMES};
    check(git_diff_find_similar(diff.get(), &options), "find renames");
}

bool is_large(const Repository& repository, const git_diff_delta& delta) {
    return std::ranges::any_of(std::array{&delta.old_file, &delta.new_file}, [&](const git_diff_file* side) {
        return (side->flags & GIT_DIFF_FLAG_EXISTS) != 0 && side->mode != GIT_FILEMODE_COMMIT &&
               repository.blob_size(hex(side->id)) > large_file;
    });
}

bool has_large_file(const Repository& repository, const DiffPtr& diff) {
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
        if (is_large(repository, *git_diff_get_delta(diff.get(), i))) {
            return true;
        }
    }
    return false;
}

void run_diff_tree(const Patch& patch, const Strings& options, const Sink& sink, const Strings& paths) {
    const std::stop_source enough;
    Result<bool> wants_more = true;
    // The user's own settings and attributes must not alter the result.
    Command command{.argv = {"git", "--git-dir=" + patch.mirror.string(), "-c",
                             "core.attributesFile=/dev/null", "diff-tree", "-r", "--find-renames"},
                    .env = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                            {"GIT_CONFIG_NOSYSTEM", "1"},
                            {"GIT_ATTR_NOSYSTEM", "1"},
                            {"GIT_DIFF_OPTS", ""},
                            {"GIT_LITERAL_PATHSPECS", "1"},
                            {"LC_ALL", "C"}},
                    .timeout = 24h, // The reader may be a person's pager.
                    .stop = enough.get_token()};
    command.argv.insert(command.argv.end(), options.begin(), options.end());
    command.argv.insert(command.argv.end(), {patch.from, patch.to, "--"});
    command.argv.insert(command.argv.end(), paths.begin(), paths.end());
    command.on_output = [&](std::string_view piece) {
        if (!enough.stop_requested()) {
            wants_more = guarded([&] { return sink(piece); });
        }
        if (!wants_more || !*wants_more) {
            enough.request_stop();
        }
    };
    const Finished finished = run_command(command).value();
    if (std::move(wants_more).value() && !finished.succeeded()) {
        constexpr int fatal = 128; // Not the end by a signal, which says nothing about the mirror.
        throw Error("cannot compare commits: " + one_line(finished.err, 400),
                    finished.exit_code == fatal ? ErrorKind::damaged : ErrorKind::failed);
    }
}

} // namespace loops::git
