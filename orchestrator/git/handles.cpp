#include "git/handles.h"

#include <mutex>

namespace loops::git {

void start_library() {
    static std::once_flag once;
    std::call_once(once, [] {
        check(git_libgit2_init(), "start libgit2");
        // The user's own autocrlf, attributes and the like must not alter what is stored.
        for (const auto level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
            git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
        }
        // Only mirrors are ever opened, and the daemon's group may read them too.
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
        git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
        // Like git, hash an object when it arrives and not at every use.
        git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
        git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
        git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, static_cast<ssize_t>(1 * mib));
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, static_cast<std::size_t>(1 * mib));
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, static_cast<std::size_t>(4 * mib));
        git_libgit2_opts(GIT_OPT_SET_MWINDOW_FILE_LIMIT, std::size_t{64});
    });
}

int check(int code, std::string_view doing) {
    if (code < 0) {
        const git_error* error = git_error_last();
        // A refused path, a filter or the machine itself says nothing about the mirror's files.
        const bool is_unrelated =
            error != nullptr && one_of(error->klass, GIT_ERROR_INDEX, GIT_ERROR_FILTER, GIT_ERROR_NOMEMORY);
        throw Error("cannot " + std::string(doing) + ": " +
                        (error != nullptr ? error->message : "git failed"),
                    is_unrelated ? ErrorKind::failed : ErrorKind::damaged);
    }
    return code;
}

git_oid oid_of(const ObjectId& id) {
    git_oid oid{};
    if (id.size() != 40 || git_oid_fromstr(&oid, id.c_str()) < 0) {
        throw Error("'" + one_line(id) + "' is not the name of a git object");
    }
    return oid;
}

ObjectId hex(const git_oid& oid) { return git_oid_tostr_s(&oid); }

Entry entry_of(const git_index_entry& entry) {
    return {entry.path, static_cast<FileMode>(entry.mode), hex(entry.id), entry.file_size, entry.ino};
}

CommitPtr load_commit(const Repository& repository, const CommitId& id) {
    const git_oid oid = oid_of(id);
    return acquire<CommitPtr>("read a commit", git_commit_lookup, raw(repository), &oid);
}

TreePtr load_tree(const Repository& repository, const TreeId& id) {
    const git_oid oid = oid_of(id);
    return acquire<TreePtr>("read a tree", git_tree_lookup, raw(repository), &oid);
}

} // namespace loops::git
