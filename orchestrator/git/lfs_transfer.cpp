#include "git/lfs_transfer.h"

#include "git/mirror.h"
#include "model/repo_url.h"

#include <fmt/core.h>

namespace loops::git {
namespace {

/// Makes `folder` a repository whose one commit, on `branch`, has a file for each pointer.
void make_pointer_repository(const fs::path& folder, const std::vector<LfsPointer>& pointers,
                             const std::string& branch) {
    make_mirror(folder);
    // The user may have set another place. On the command line, this would hold for a local server too.
    write_file(folder / "config", read_file(folder / "config").value() + "[lfs]\n\tstorage = lfs\n");
    std::string stream = "commit refs/heads/" + branch + "\ncommitter Loops <> 0 +0000\ndata 0\n";
    for (const LfsPointer& pointer : pointers) {
        const std::string text = pointer.text();
        stream += fmt::format("M 100644 inline {}\ndata {}\n{}\n", pointer.oid, text.size(), text);
    }
    if (const Finished made = run_in_mirror(folder, {"fast-import", "--quiet"}, {}, stream);
        !made.succeeded()) {
        throw Error("cannot list the LFS objects: " + one_line(made.err));
    }
}

Result<Finished> run_lfs(const LfsRemote& lfs, const fs::path& folder, const std::string& doing,
                         const Strings& arguments) {
    Remote remote = lfs.git;
    remote.mirror = folder;
    const RepoUrl parts(remote.url);
    remote.settings.insert(
        remote.settings.end(),
        {"remote.origin.url=" + (parts.scheme.empty() ? "file://" : std::string()) + remote.url,
         "lfs.locksverify=false", "lfs.fetchrecentalways=false", "lfs.skipdownloaderrors=false",
         "lfs.allowincompletepush=false", "lfs.transfer.maxretries=2"});
    if (!lfs.url.empty()) {
        remote.settings.push_back("lfs.url=" + lfs.url);
    }
    remote.env["GIT_LFS_SKIP_PUSH"] = "0";
    return run_git(remote, doing, arguments);
}

} // namespace

void download_lfs_objects(const LfsRemote& remote, const std::vector<LfsPointer>& pointers) {
    const LfsDraft draft(remote.git.mirror);
    make_pointer_repository(draft.folder(), pointers, "main");
    const auto finished = run_lfs(remote, draft.folder(), "fetch the Git LFS files of",
                                  {"lfs", "fetch", "--include=", "--exclude=", "origin", "refs/heads/main"});
    // git-lfs gives a file this name only once it has checked its content.
    const LfsStore store(remote.git.mirror);
    for (const LfsPointer& pointer : pointers) {
        if (const fs::path file = draft.folder() / pointer.place(); fs::exists(file)) {
            store.keep(file, pointer);
        }
    }
    finished.value();
    for (const LfsPointer& pointer : pointers) {
        if (!store.has(pointer)) {
            throw Error(fmt::format("{} did not send the Git LFS object {}", remote.git.url, pointer.oid));
        }
    }
}

void upload_lfs_objects(const LfsRemote& remote, const std::vector<LfsPointer>& pointers,
                        const std::string& branch) {
    const LfsDraft draft(remote.git.mirror);
    make_pointer_repository(draft.folder(), pointers, branch);
    fs::create_directory(draft.folder() / "lfs");
    fs::create_directory_symlink(fs::absolute(LfsStore(remote.git.mirror).folder()) / "objects",
                                 draft.folder() / "lfs/objects");
    run_lfs(remote, draft.folder(), "push the Git LFS files of " + branch + " to",
            {"lfs", "push", "origin", branch})
        .value();
}

} // namespace loops::git
