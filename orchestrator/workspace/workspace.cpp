#include "workspace/workspace.h"

#include "base/patterns.h"
#include "base/secrets.h"
#include "git/checkout.h"
#include "git/lfs.h"
#include "git/mirror.h"
#include "git/transport.h"
#include "landing/conflicts.h"
#include "landing/job_mirror.h"
#include "landing/messages.h"
#include "workspace/capture.h"
#include "workspace/recovered.h"
#include "workspace/submodule_changes.h"
#include "workspace/submodule_checkout.h"
#include "workspace/warm_checkout.h"
#include "workspace/workspace_files.h"

#include <unistd.h>

namespace loops::workspace {
namespace {

/// Lists what the workspace was given from a snapshot.
fs::path lent_file(const WorkspacePaths& paths) { return paths.index_folder / "lent"; }

/// Holds the head that the task's branch had, if any. It is written last, so it also says that the
/// checkout is whole, and its time says until when the files were untouched.
fs::path seal_file(const WorkspacePaths& paths) { return paths.index_folder / "checked-out"; }

/// Adds a branch unless its name is taken, as a file or as a folder.
void offer_branch(git::PrivateGit& git, const std::string& name, const CommitId& commit) {
    const std::string full = "refs/heads/" + name;
    const bool taken = std::ranges::any_of(git.references, [&](const auto& other) {
        return (other.first + '/').starts_with(full + '/') || full.starts_with(other.first + '/');
    });
    if (!name.empty() && !commit.empty() && !taken) {
        git.references.emplace(full, commit);
    }
}

/// The base as a clone of `commit` would know it. A merge of the moved base is ahead of the job's own.
CommitId base_under(const landing::JobMirror& mirror, const git::Repository& repository,
                    const CommitId& commit) {
    const auto fetched = repository.references(git::fetched_branches + mirror.job.branch.base_name);
    const auto latest = fetched.find("");
    const bool has_merged = latest != fetched.end() && latest->second != mirror.job.branch.base &&
                            repository.reaches(commit, latest->second) &&
                            repository.reaches(latest->second, mirror.job.branch.base);
    return has_merged ? latest->second : mirror.job.branch.base;
}

struct Checkout {
    std::string branch;
    CommitId commit;
    CommitId tip;
    const KeptTree* built = nullptr;
    bool is_for_agent = false;
};

/// Gives the notes on what is absent.
Strings lay_out(const landing::JobMirror& mirror, const git::Repository& repository, const Checkout& checkout,
                const WorkspacePaths& paths) {
    fs::create_directories(paths.index_folder);
    for (const fs::path& stale : {seal_file(paths), lent_file(paths), paths.index_file(),
                                  paths.index_folder / "index.lock", SubmoduleRecord::parent(paths)}) {
        remove_tree(stale);
    }
    fs::create_directories(paths.tree);
    empty_folder(paths.tree);
    git::Index index(repository, paths.index_file());
    const TreeId tree = repository.commit(checkout.commit).tree;
    index.read_tree(tree);
    Absent absent{.lfs_files = git::write_files(mirror.path, index, {paths.tree, paths.owner})};
    std::vector<git::Entry> entries = index.entries();
    SubmoduleCheckout submodules(mirror, paths, absent);
    git::PrivateGit git{.branch = checkout.branch,
                        .objects = paths.objects_for(mirror.path),
                        .index = paths.index_file(),
                        .author = mirror.config.settings.author,
                        .submodules = submodules.write_files(repository, tree, entries),
                        .uses_lfs = git::uses_lfs(repository, entries)};
    if (checkout.built != nullptr) {
        fs::create_directory(paths.tree / ".git"); // Made later, it would change the top folder's time.
        const Listing lent = warm_up(*checkout.built, repository,
                                     with_submodule_files(mirror.path, paths, std::move(entries)), paths);
        git::refresh_index(index, paths.tree);
        submodules.refresh_indexes();
        if (checkout.is_for_agent) {
            write_file(lent_file(paths), listing_text(lent), Durability::synced);
        }
    }
    index.save();
    submodules.write_git_folders(checkout.is_for_agent ? Durability::synced : Durability::cached);

    offer_branch(git, checkout.branch, checkout.commit);
    offer_branch(git, mirror.job.branch.name, checkout.tip);
    if (!mirror.job.branch.base_name.empty()) {
        const CommitId base = base_under(mirror, repository, checkout.commit);
        offer_branch(git, mirror.job.branch.base_name, base);
        git.base_branch = mirror.job.branch.base_name;
        git.references.emplace("refs/remotes/origin/" + git.base_branch, base);
    }
    // Builds often take their version from `git describe`.
    for (const auto& [name, id] : repository.references(git::fetched_tags)) {
        git.references.emplace("refs/tags/" + name, id);
    }
    git::write_private_git(paths.tree / ".git", git);
    git::share_objects(mirror.path);
    return absent.notes();
}

Strings missing_artifacts(const Task& task, const git::Index& index) {
    Strings missing = task.artifacts;
    if (!missing.empty()) {
        const auto entries = index.entries();
        std::erase_if(missing, [&](const std::string& artifact) {
            return std::ranges::any_of(entries,
                                       [&](const git::Entry& entry) { return covers(artifact, entry.path); });
        });
    }
    return missing;
}

Strings unresolved_paths(const git::Repository& repository, const Task& task, const TreeId& tip,
                         const TreeId& tree) {
    Strings paths = repository.changed_paths(tip, tree);
    std::erase_if(paths, [&](const std::string& path) {
        const bool conflicted =
            std::ranges::find(task.work.conflicts, path, &Conflict::path) != task.work.conflicts.end();
        return !repository.entry(tree, path) ||
               !landing::is_unresolved(path, repository.file(tree, path).value_or(""),
                                       repository.file(tip, path).value_or(""), conflicted);
    });
    return paths;
}

CaptureRules capture_rules(const landing::JobMirror& mirror, const Task& task, const WorkspacePaths& paths,
                           GuestRecords records) {
    struct stat seal{};
    if (stat(seal_file(paths).c_str(), &seal) != 0 || !fs::exists(paths.index_file())) {
        throw Error("the workspace " + paths.tree.string() + " was never checked out in full");
    }
    // Passing over a conflict's resolution would keep its markers for ever.
    for (const Conflict& conflict : task.work.conflicts) {
        const auto found = records.by_products.find(conflict.path);
        if (found != records.by_products.end() &&
            found->second.kind == sandbox::Original::Kind::checked_out) {
            records.by_products.erase(found);
        }
    }
    Listing lent = fs::exists(lent_file(paths)) ? read_listing(lent_file(paths)) : Listing{};
    std::ranges::sort(lent, {}, &Listed::path);
    return {.mirror = mirror.path,
            .artifacts = task.artifacts,
            .by_products = std::move(records.by_products),
            .lent = std::move(lent),
            .empty_files = std::move(records.empty_files),
            .has_crossed_reboot = records.has_crossed_reboot,
            .secrets = known_secrets(),
            .max_file_size = mirror.config.settings.max_file_size,
            .lfs_room =
                mirror.config.limits_for(mirror.config.options_for(mirror.job), mirror.config.role(task.role))
                    .disk,
            .untouched_until = seal.st_mtim};
}

} // namespace

Prepared prepare_workspace(const landing::JobMirror& mirror, const Task& task, const CommitId& tip,
                           const WorkspacePaths& paths, const KeptTree* built) {
    const git::Repository repository(mirror.path);
    Prepared prepared;
    CommitId start = tip;
    if (!task.work.head.empty() && has(repository.commit(task.work.head).parents, tip)) {
        start = task.work.head;
    } else if (!task.work.head.empty()) {
        landing::MergedTree merged = landing::merge_work(repository, tip, task.work.head);
        prepared.conflicts = std::move(merged.conflicts);
        start = repository.write_commit(
            {merged.tree, {tip, task.work.head}, landing::work_message(task, "merged with the job's tip")},
            mirror.config.settings.author, mirror.now);
    }
    prepared.notes = lay_out(mirror, repository, {task.branch(), start, tip, built, true}, paths);
    if (fsync(open_regular(paths.index_file())->get()) != 0) {
        throw system_failure("cannot sync the index");
    }
    // After a landing the old head stays a parent too, so that the branch can be pushed without force.
    const CommitId previous =
        task.work.head.empty() ? repository.branch(task.branch()).value_or("") : task.work.head;
    write_file(seal_file(paths), previous, Durability::synced);
    return prepared;
}

void check_out(const landing::JobMirror& mirror, const CommitId& commit, const WorkspacePaths& paths,
               const KeptTree* built) {
    lay_out(mirror, git::Repository(mirror.path), {landing::public_branch(mirror.job), commit, commit, built},
            paths);
}

void empty_folder(const fs::path& folder) {
    for (const std::string& name : names_in(folder)) {
        remove_tree(folder / name);
    }
}

Stored store_workspace(const landing::JobMirror& mirror, const Task& task, const Attempt& attempt,
                       const WorkspacePaths& paths, GuestRecords records, const MoveObjection& objection_to) {
    CaptureRules rules = capture_rules(mirror, task, paths, std::move(records));
    rules.tip = git::Repository(mirror.path).commit(attempt.commit).tree;
    std::vector<LeftOut> refused;
    bool keeps_gitmodules = false;
    for (const SubmoduleMove& move : moved_submodules(paths, rules)) {
        if (const auto objection = objection_to(move)) {
            refused.push_back({one_line(masked(move.submodule.path)), *objection});
            keeps_gitmodules = keeps_gitmodules || move.changes_source;
        } else {
            rules.submodules.push_back({move.submodule.path, git::FileMode::gitlink, move.commit});
        }
    }
    const git::Repository repository(mirror.path);
    if (keeps_gitmodules) {
        rules.submodules.clear(); // They may rest on the rest of that file.
    }
    // The index is changed only in memory, so a repeat starts from the same place.
    git::Index index(repository, paths.index_file());
    const Capture capture = capture_files(repository, index, paths.tree, rules);
    if (keeps_gitmodules) {
        const auto kept = repository.entry(rules.tip, ".gitmodules");
        if (!kept || !index.put(*kept)) {
            index.remove(".gitmodules");
        }
        refused.push_back(
            {".gitmodules", "names a source that was refused, so no change to a submodule was taken"});
    }
    const TreeId tree = index.write_tree();
    Stored stored{.left_out = capture.left_out,
                  .recovered = recovered_paths(task, capture, repository, tree)};
    std::ranges::move(edited_submodules(paths, rules, index, refused), std::back_inserter(stored.left_out));
    std::ranges::move(refused, std::back_inserter(stored.left_out));
    git::Commit commit{
        tree, {attempt.commit}, landing::work_message(task, "attempt " + std::to_string(attempt.number))};
    if (const CommitId previous(read_file(seal_file(paths)).value()); !previous.empty()) {
        commit.parents.push_back(previous);
    }
    const auto head = repository.branch(task.branch());
    stored.commit = head && repository.commit(*head) == commit
                        ? *head
                        : repository.write_commit(commit, mirror.config.settings.author, mirror.now);
    repository.set_branch(task.branch(), stored.commit);

    stored.changed = commit.tree != rules.tip;
    stored.missing_artifacts = missing_artifacts(task, index);
    stored.markers = unresolved_paths(repository, task, rules.tip, commit.tree);
    return stored;
}

} // namespace loops::workspace
