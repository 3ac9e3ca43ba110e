#include "workspace/submodule_checkout.h"

#include "base/ids.h"
#include "git/checkout.h"
#include "git/lfs.h"
#include "workspace/git_folder.h"

#include <unistd.h>

namespace loops::workspace {
namespace {

bool is_gitlink(const git::Entry& entry) { return entry.mode == git::FileMode::gitlink; }

/// Gives a submodule's .git the branches and tags of its server, as `references` has them.
void offer_server_references(git::PrivateGit& git, const std::map<std::string, CommitId>& references) {
    constexpr std::string_view heads = "heads/";
    const auto head = references.find("HEAD");
    for (const auto& [name, id] : references) {
        if (name.starts_with("tags/")) {
            git.references.emplace("refs/" + name, id);
        } else if (name.starts_with(heads)) {
            const std::string branch = name.substr(heads.size());
            git.references.insert({{"refs/" + name, id}, {"refs/remotes/origin/" + branch, id}});
            // A fetch tells only the commit that the server's HEAD is at.
            const bool may_be_default = head == references.end() || head->second == id;
            if (may_be_default && (git.base_branch.empty() || one_of(branch, "main", "master"))) {
                git.base_branch = branch;
            }
        }
    }
}

} // namespace

SubmoduleRecord::SubmoduleRecord(const WorkspacePaths& paths, const std::string& path)
    : folder_(parent(paths) / stable_hash(path)) {}

std::vector<git::Entry> with_submodule_files(const fs::path& mirror, const WorkspacePaths& paths,
                                             std::vector<git::Entry> entries) {
    if (!fs::exists(SubmoduleRecord::parent(paths))) {
        return entries;
    }
    const git::Repository repository(mirror);
    std::vector<git::Entry> files;
    while (!entries.empty()) {
        const git::Entry entry = std::move(entries.back());
        entries.pop_back();
        const fs::path index = is_gitlink(entry) ? SubmoduleRecord(paths, entry.path).index_file() : "";
        if (index.empty() || !fs::exists(index)) {
            files.push_back(entry);
            continue;
        }
        for (git::Entry& inner : git::Index(repository, index).entries()) {
            inner.path = entry.path + '/' + inner.path;
            entries.push_back(std::move(inner));
        }
    }
    std::ranges::sort(files, {}, &git::Entry::path);
    return files;
}

std::vector<git::Submodule> SubmoduleCheckout::write_files(const git::Repository& repository,
                                                           const TreeId& tree,
                                                           const std::vector<git::Entry>& entries) {
    Part top{.git_folder = ".git"};
    if (std::ranges::any_of(entries, is_gitlink)) {
        write_below(top, git::declared_submodules(repository, tree), entries);
    }
    return top.git.submodules;
}

void SubmoduleCheckout::write_below(Part& parent, const git::Submodules& declared,
                                    const std::vector<git::Entry>& entries) {
    for (const git::Entry& entry : entries) {
        if (!is_gitlink(entry)) {
            continue;
        }
        const std::string path = (fs::path(parent.path) / entry.path).string();
        const auto found = declared.find(entry.path);
        if (found == declared.end()) {
            absent_.submodules.push_back(path);
            continue;
        }
        git::Submodule submodule = found->second;
        submodule.is_skipped = submodule.is_skipped || parent.depth >= git::deepest_submodule ||
                               std::ssize(parts_) >= git::most_submodules ||
                               git::holders_of(git::Repository(mirror_.path), CommitId(entry.id)).empty();
        parent.git.submodules.push_back(submodule);
        if (submodule.is_skipped) {
            absent_.submodules.push_back(path);
        } else {
            write_part({path,
                        git_folder_for(parent, submodule, declared),
                        parent.depth + 1,
                        {.detached = CommitId(entry.id)}});
        }
    }
}

/// Where git would put it, unless the name would lead elsewhere or into another submodule's.
fs::path SubmoduleCheckout::git_folder_for(const Part& parent, const git::Submodule& submodule,
                                           const git::Submodules& declared) const {
    const bool is_fit =
        git::is_inner_path(submodule.name) && submodule.name.size() < 200 &&
        submodule.name == one_line(submodule.name) &&
        std::ranges::none_of(
            declared, [&](const auto& other) { return submodule.name.starts_with(other.second.name + '/'); });
    return is_fit ? parent.git_folder / "modules" / submodule.name
                  : fs::path(parent.path) / submodule.path / ".git";
}

void SubmoduleCheckout::write_part(Part part) {
    const fs::path folder = paths_.tree / part.path;
    // A forged tree can have a submodule and a link at one path.
    if (!is_own_folder(paths_.tree, part.path) || !fs::is_empty(folder)) {
        throw Error("cannot check out the submodule " + one_line(part.path) + ": its folder is taken");
    }
    const SubmoduleRecord record(paths_, part.path);
    write_file(record.commit_file(), part.git.detached);
    const git::Repository repository(mirror_.path);
    const TreeId tree = repository.commit(part.git.detached).tree;
    git::Index index(repository, record.index_file());
    index.read_tree(tree);
    for (const std::string& pointer : git::write_files(mirror_.path, index, {folder, paths_.owner})) {
        absent_.lfs_files.push_back(part.path + '/' + pointer);
    }
    index.save();

    fs::create_directories(paths_.tree / part.git_folder);
    if (part.git_folder != fs::path(part.path) / ".git") {
        write_file(folder / ".git",
                   "gitdir: " + part.git_folder.lexically_relative(part.path).string() + '\n');
        part.git.work_tree = fs::path(part.path).lexically_relative(part.git_folder);
    }
    const std::vector<git::Entry> entries = index.entries();
    part.git.objects = paths_.objects_for(mirror_.path);
    part.git.index = record.index_file();
    part.git.author = mirror_.config.settings.author;
    part.git.uses_lfs = git::uses_lfs(repository, entries);
    offer_server_references(part.git,
                            repository.references(git::holders_of(repository, part.git.detached).at(0)));
    write_below(part, git::declared_submodules(repository, tree), entries);
    parts_.push_back(std::move(part));
}

void SubmoduleCheckout::refresh_indexes() const {
    for (const Part& part : parts_) {
        const git::Repository repository(mirror_.path);
        git::Index index(repository, part.git.index);
        git::refresh_index(index, paths_.tree / part.path);
        index.save();
    }
}

void SubmoduleCheckout::write_git_folders(Durability durability) const {
    for (const Part& part : parts_) {
        git::write_private_git(paths_.tree / part.git_folder, part.git);
        if (durability == Durability::synced) {
            if (fsync(open_regular(part.git.index)->get()) != 0) {
                throw system_failure("cannot sync the index");
            }
            write_file(SubmoduleRecord(paths_, part.path).commit_file(), part.git.detached, durability);
        }
    }
}

} // namespace loops::workspace
