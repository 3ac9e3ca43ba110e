#include "git/submodules.h"

#include "base/ids.h"
#include "git/config_text.h"
#include "git/handles.h"
#include "model/repo_url.h"

namespace loops::git {
namespace {

// Both are under refs/remotes/, which a repair empties. What they stood for is then fetched again.
constexpr std::string_view fetched_submodules = "refs/remotes/submodules/";
constexpr const char* held_commits = "refs/remotes/held/";

std::string key_of_server(const std::string& url) { return stable_hash(repo_identity(url)); }

Result<std::string> url_beside(std::string parent, std::string_view relative) {
    const RepoUrl parts(parent);
    // Only the path can be climbed, or the URL could name another host.
    const auto scheme_end = parent.find("://");
    const std::size_t path_start = scheme_end != std::string::npos
                                       ? std::min(parent.find('/', scheme_end + 3), parent.size())
                                       : (parts.is_local() ? 0 : parent.find(':') + 1);
    std::string path = parent.substr(path_start);
    const bool is_rooted = path.starts_with('/') || scheme_end != std::string::npos;
    Strings steps = split(parts.is_local() ? parts.path : path, '/');
    std::erase(steps, "");
    for (const std::string& step : split(relative, '/')) {
        if (step == ".." && steps.empty()) {
            return Error("its URL leads above the top of the repository's server");
        }
        if (step == "..") {
            steps.pop_back();
        } else if (!step.empty() && step != ".") {
            steps.push_back(step);
        }
    }
    parent.resize(path_start);
    return parent + (is_rooted ? "/" : "") + join(steps, "/");
}

} // namespace

Submodules parse_gitmodules(std::string_view text) {
    std::map<std::string, Submodule> by_name;
    for (const auto& [section, name, key, value] : parse_settings(text)) {
        if (section != "submodule") {
            continue;
        }
        Submodule& submodule = by_name[name];
        submodule.name = name;
        if (key == "path") {
            submodule.path = value;
        } else if (key == "url") {
            submodule.url = value;
        } else if (key == "update") {
            submodule.is_skipped = value == "none";
        } else if (key == "ignore") {
            submodule.ignores_new_files = value == "untracked";
        }
    }
    Submodules by_path;
    for (const auto& [name, submodule] : by_name) {
        if (is_inner_path(submodule.path)) {
            by_path[submodule.path] = submodule;
        }
    }
    return by_path;
}

Submodules declared_submodules(const Repository& repository, const TreeId& tree) {
    return parse_gitmodules(repository.file(tree, ".gitmodules").value_or(""));
}

bool is_inner_path(const std::string& path) {
    return !path.empty() && !path.ends_with('/') && path.find('\0') == std::string::npos &&
           std::ranges::none_of(split(path, '/'), [](const std::string& step) {
               return one_of(lower(step), "", ".", "..", ".git");
           });
}

Result<std::string> submodule_url(const std::string& parent, const std::string& written) {
    if (written.empty()) {
        return Error(".gitmodules gives it no URL");
    }
    const bool is_relative = written.starts_with("./") || written.starts_with("../");
    if (is_relative && parent.empty()) {
        return Error("its URL is relative, and the job has no `repo`");
    }
    auto url = is_relative ? url_beside(parent, written) : written;
    if (!url) {
        return url;
    }
    const RepoUrl parts(*url);
    const bool names_helper = url->find("::") < url->find_first_of("/[");
    if (url->starts_with('-') || parts.host.starts_with('-') || names_helper || *url != printable(*url) ||
        contains_any(lower(*url), {"\n", "%0a", "%0d"}) ||
        !one_of(parts.scheme, "", "file", "http", "https", "ssh", "git", "git+ssh", "ssh+git")) {
        return Error("git refuses the URL " + one_line(written) + " for a submodule");
    }
    if (parts.is_local() && (parent.empty() || !RepoUrl(parent).is_local())) {
        return Error("its URL, " + one_line(written) +
                     ", is a path on this machine, which a repository from elsewhere may not read");
    }
    return parts.scheme.empty() && !url->starts_with('/') ? url_beside(parent, written) : url;
}

std::string submodule_references(const std::string& url) {
    return std::string(fetched_submodules) + key_of_server(url) + '/';
}

void hold_submodule_commit(const Repository& repository, const std::string& url, const CommitId& commit) {
    const std::string name = held_commits + commit + '/' + key_of_server(url);
    const git_oid oid = oid_of(commit);
    acquire<ReferencePtr>("record a submodule", git_reference_create, raw(repository), name.c_str(), &oid, 1,
                          nullptr);
}

Strings holders_of(const Repository& repository, const CommitId& commit) {
    Strings holders;
    for (const auto& [key, id] : repository.references(held_commits + commit + '/')) {
        holders.push_back(std::string(fetched_submodules) + key + '/');
    }
    return holders;
}

bool was_fetched_from(const Repository& repository, const std::string& url, const CommitId& commit) {
    const git_oid wanted = oid_of(commit);
    std::vector<git_oid> tips;
    for (const auto& [name, id] : repository.references(submodule_references(url))) {
        const git_oid oid = oid_of(id);
        using ObjectPtr = Owned<git_object, git_object_free>;
        const auto tagged =
            acquire<ObjectPtr>("read a submodule", git_object_lookup, raw(repository), &oid, GIT_OBJECT_ANY);
        // A tag may name a file.
        if (git_object* peeled = nullptr; git_object_peel(&peeled, tagged.get(), GIT_OBJECT_COMMIT) == 0) {
            tips.push_back(*git_object_id(ObjectPtr(peeled).get()));
        }
    }
    return repository.has_commit(commit) && !tips.empty() &&
           check(git_graph_reachable_from_any(raw(repository), &wanted, tips.data(), tips.size()),
                 "read history") == 1;
}

} // namespace loops::git
