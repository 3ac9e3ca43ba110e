#include "upstream/lfs_objects.h"

#include "git/config_text.h"
#include "git/lfs_transfer.h"
#include "model/repo_url.h"
#include "upstream/login.h"

#include <fmt/core.h>

namespace loops::upstream {
namespace {

bool matches_any_listed(const std::string& patterns, const std::string& path) {
    return std::ranges::any_of(split(patterns, ','), [&](const std::string& pattern) {
        return !trim(pattern).empty() && path_matches(trim(pattern), path);
    });
}

/// The login is that of the server's own host, whichever repository names it.
git::LfsRemote lfs_remote(const landing::JobMirror& mirror, const Sources& sources, const std::string& url,
                          const std::string& server, const std::stop_token& stop) {
    const auto named = server.empty() ? std::nullopt : sources.trusted(server);
    return {remote_at(mirror, named.value_or(url), stop), named.value_or("")};
}

} // namespace

LfsSettings::LfsSettings(const git::Repository& repository, const TreeId& tree) {
    for (const auto& [section, subsection, key, value] :
         git::parse_settings(repository.file(tree, ".lfsconfig").value_or(""))) {
        const bool is_general = section == "lfs" && subsection.empty();
        if ((is_general && key == "url") ||
            (section == "remote" && subsection == "origin" && key == "lfsurl")) {
            const RepoUrl parts(value);
            const bool is_server =
                (parts.is_http() || parts.scheme == "ssh") && value == one_line(value, 2000);
            url = is_server && !parts.host.starts_with('-') ? value : "";
        } else if (is_general && key == "fetchinclude") {
            include = value;
        } else if (is_general && key == "fetchexclude") {
            exclude = value;
        }
    }
}

LackingLfsFiles lacking_lfs_files(const git::Repository& repository, const git::Index& index,
                                  const LfsSettings& settings) {
    const git::LfsStore store(repository.mirror());
    fs::create_directories(store.folder());
    LackingLfsFiles files;
    for (const git::Entry& entry : index.entries()) {
        if (entry.is_regular() && index.attribute(entry.path, "filter") == "lfs") {
            const auto pointer = git::lfs_pointer_in(repository, entry.id);
            if (pointer && pointer->size > 0 && !store.has(*pointer)) {
                files.wanted.emplace(entry.path, *pointer);
            }
        }
    }
    if (files.wanted.empty()) {
        return files;
    }
    const auto include = git::setting_of(repository.mirror(), "lfs.fetchinclude").value_or(settings.include);
    const auto exclude = git::setting_of(repository.mirror(), "lfs.fetchexclude").value_or(settings.exclude);
    for (const std::string& path : keys_of(files.wanted)) {
        if ((!include.empty() && !matches_any_listed(include, path)) || matches_any_listed(exclude, path)) {
            files.wanted.erase(path);
            files.excluded.push_back(path);
        }
    }
    return files;
}

void fetch_lfs_files(const landing::JobMirror& mirror, const Sources& sources, const std::string& url,
                     const std::string& server, const LackingLfsFiles& files, const std::stop_token& stop) {
    std::vector<git::LfsPointer> pointers;
    pointers.reserve(files.wanted.size());
    for (const auto& [path, pointer] : files.wanted) {
        pointers.push_back(pointer);
    }
    const auto fetched =
        guarded([&] { git::download_lfs_objects(lfs_remote(mirror, sources, url, server, stop), pointers); });
    if (!fetched) {
        Strings paths = keys_of(files.wanted);
        std::erase_if(paths, [&](const std::string& path) {
            return git::LfsStore(mirror.path).has(files.wanted.at(path));
        });
        throw Error(fmt::format("{}\nThe content of {} is missing. To do without it, name it in `git config "
                                "--global lfs.fetchexclude PATTERN` as the daemon's user.",
                                fetched.error().message(), one_line(join(paths, ", "))),
                    fetched.error().can_pass() ? ErrorKind::unavailable : ErrorKind::failed);
    }
}

std::string lfs_server_of_base(const landing::JobMirror& mirror) {
    const git::Repository repository(mirror.path);
    const CommitId& base = mirror.job.branch.base;
    return base.empty() ? "" : LfsSettings(repository, repository.commit(base).tree).url;
}

void push_lfs_files(const landing::JobMirror& mirror, const CommitId& commit, const std::string& branch,
                    const std::stop_token& stop) {
    const git::LfsStore store(mirror.path);
    if (!fs::exists(store.folder())) {
        return;
    }
    std::string revisions = commit + '\n';
    for (const auto& [name, pushed] : git::Repository(mirror.path).references(git::fetched_branches)) {
        revisions += '^' + pushed + '\n';
    }
    auto pointers = git::lfs_pointers_in_history(mirror.path, revisions);
    // Those are from the server's history, or are text that only looks like a pointer.
    std::erase_if(pointers, [&](const git::LfsPointer& pointer) { return !store.has(pointer); });
    if (!pointers.empty()) {
        const Sources sources(mirror, {}, stop);
        git::upload_lfs_objects(
            lfs_remote(mirror, sources, mirror.job.repo, lfs_server_of_base(mirror), stop), pointers, branch);
    }
}

} // namespace loops::upstream
