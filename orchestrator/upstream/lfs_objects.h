#pragma once

// The content of Git LFS files, between a mirror and its servers. Errors carry the server's words.

#include "git/lfs.h"
#include "upstream/sources.h"

namespace loops::upstream {

/// What a tree's .lfsconfig says. Nothing else in that file is heeded.
struct LfsSettings {
    LfsSettings(const git::Repository& repository, const TreeId& tree);

    std::string url; // Of a server, or "".
    std::string include;
    std::string exclude;
};

/// The LFS files of one tree whose content the mirror lacks.
struct LackingLfsFiles {
    std::map<std::string, git::LfsPointer> wanted; // By path.
    Strings excluded; // By `lfs.fetchinclude` or `lfs.fetchexclude`, the user's or else the repository's.
};

LackingLfsFiles lacking_lfs_files(const git::Repository& repository, const git::Index& index,
                                  const LfsSettings& settings);

/// Downloads from the repository at `url`, or from `server` if people have named that.
void fetch_lfs_files(const landing::JobMirror& mirror, const Sources& sources, const std::string& url,
                     const std::string& server, const LackingLfsFiles& files, const std::stop_token& stop);

/// The LFS server that the job's base names, or "".
std::string lfs_server_of_base(const landing::JobMirror& mirror);

/// Uploads the objects that a push of `commit` needs. Costs nothing in a mirror that has never met LFS.
void push_lfs_files(const landing::JobMirror& mirror, const CommitId& commit, const std::string& branch,
                    const std::stop_token& stop);

} // namespace loops::upstream
