#include "workspace/submodule_changes.h"

#include "base/patterns.h"
#include "base/secrets.h"
#include "workspace/file_identity.h"
#include "workspace/git_folder.h"
#include "workspace/submodule_checkout.h"
#include "workspace/workspace_files.h"

#include <fmt/core.h>

namespace loops::workspace {
namespace {

/// Whether the files went from one commit to the other while `setup` or a check ran, as with `git submodule
/// update --remote`.
bool is_moved_as_by_product(const git::Repository& repository, const CaptureRules& rules,
                            const git::Entry& before, const CommitId& head) {
    if (!repository.has_commit(CommitId(before.id)) || !repository.has_commit(head)) {
        return false;
    }
    const Strings changed =
        repository.changed_paths(repository.commit(CommitId(before.id)).tree, repository.commit(head).tree);
    return !changed.empty() && std::ranges::all_of(changed, [&](const std::string& path) {
        // A file that the agent had changed before a check rewrote it has a copy.
        const auto made = rules.by_products.find(before.path + '/' + path);
        return made != rules.by_products.end() && made->second.kind != sandbox::Original::Kind::copied;
    });
}

class EditFinder {
public:
    EditFinder(const WorkspacePaths& paths, const CaptureRules& rules)
        : paths_(paths), rules_(rules),
          top_ignores_(
              IgnoreRules().with("", read_file(paths.tree / ".gitignore", mib, Links::refuse).value_or(""))) {
    }

    /// The changed paths in the submodule that `link` names from the top of the workspace.
    [[nodiscard]] Strings edits_in(const git::Entry& link, bool ignores_new_files, int depth = 1) const {
        if (depth > git::deepest_submodule || !is_own_folder(paths_.tree, link.path) ||
            fs::is_empty(paths_.tree / link.path)) {
            return {};
        }
        const SubmoduleRecord record(paths_, link.path);
        const GitFolder git_folder(paths_.tree, link.path);
        const CommitId checked_out = record.commit();
        const CommitId head = git_folder.head();
        const CommitId commit = head.empty() ? checked_out : head;
        if (depth > 1 && !head.empty() && head != link.id && head != checked_out) {
            return {link.path}; // Only a commit in the outer submodule could record this.
        }
        const git::Repository repository(rules_.mirror);
        const bool is_recorded = !commit.empty() && commit == checked_out;
        git::Index index(repository, is_recorded ? record.index_file() : fs::path());
        if (!is_recorded && !commit.empty()) {
            if (!repository.has_commit(commit)) {
                return {}; // The sandbox has cloned one of which the card says that it is not stored.
            }
            index.read_tree(repository.commit(commit).tree);
        }
        TrackedFiles tracked(index.entries());
        Strings edits = changed_files(repository, index, tracked, link.path, ignores_new_files);
        const git::Submodules declared = gitmodules_in(paths_.tree / link.path);
        for (git::Entry inner : tracked.all()) {
            if (inner.mode == git::FileMode::gitlink) {
                const bool ignores =
                    declared.contains(inner.path) && declared.at(inner.path).ignores_new_files;
                inner.path = link.path + '/' + inner.path;
                std::ranges::move(edits_in(inner, ignores, depth + 1), std::back_inserter(edits));
            }
        }
        return edits;
    }

private:
    Strings changed_files(const git::Repository& repository, const git::Index& index, TrackedFiles& tracked,
                          const std::string& path, bool ignores_new_files) const {
        const std::string prefix = path + '/';
        CaptureRules inner;
        for (auto next = rules_.by_products.lower_bound(prefix);
             next != rules_.by_products.end() && next->first.starts_with(prefix); ++next) {
            inner.by_products.emplace(next->first.substr(prefix.size()), next->second);
        }
        const Staged staged{GitFolder(paths_.tree, path)};
        // A rule such as vendor/ does not say what is build output.
        const bool is_all_ignored = top_ignores_.ignores(prefix + "any-new-file", false);
        Strings edits;
        for (const FoundFile& file :
             find_files(repository, paths_.tree / path, inner, staged, tracked).files) {
            const bool is_edit =
                file.before == nullptr
                    ? !ignores_new_files && !is_older(file.status, rules_.untouched_until) &&
                          (is_all_ignored || !top_ignores_.ignores(prefix + file.path, false))
                    : !is_untouched(*file.before, file.status, rules_.untouched_until) &&
                          !holds_entry(file.source, file.status.st_mode, *file.before, repository, index);
            if (is_edit) {
                edits.push_back(prefix + file.path);
            }
        }
        for (const std::string& gone : tracked.not_kept()) {
            edits.push_back(prefix + gone);
        }
        return edits;
    }

    const WorkspacePaths& paths_;
    const CaptureRules& rules_;
    IgnoreRules top_ignores_; // What the project calls build output is no edit in a submodule either.
};

} // namespace

std::vector<SubmoduleMove> moved_submodules(const WorkspacePaths& paths, const CaptureRules& rules) {
    const git::Submodules declared = gitmodules_in(paths.tree);
    if (declared.empty()) {
        return {};
    }
    const git::Repository repository(rules.mirror);
    const TrackedFiles tracked(git::Index(repository, paths.index_file()).entries());
    const Staged staged{GitFolder(paths.tree, "")};
    const git::Submodules at_tip = git::declared_submodules(repository, rules.tip);
    std::vector<SubmoduleMove> moves;
    for (const auto& [path, submodule] : declared) {
        const git::Entry* before = tracked.at(path);
        const git::IndexedFile* indexed = staged.at(path);
        const bool is_staged = indexed != nullptr && indexed->entry.mode == git::FileMode::gitlink;
        if (!is_staged && (staged.has_inside(path) || (before != nullptr && staged.lacks(path)))) {
            continue;
        }
        CommitId commit = GitFolder(paths.tree, path).head();
        if (commit.empty() ||
            (before != nullptr &&
             (commit == before->id || is_moved_as_by_product(repository, rules, *before, commit)))) {
            commit =
                CommitId(is_staged && (before == nullptr || !staged.was_reset()) ? indexed->entry.id : "");
        }
        const auto old = at_tip.find(path);
        const bool has_new_source = old == at_tip.end() || old->second.url != submodule.url ||
                                    (old->second.is_skipped && !submodule.is_skipped);
        const bool is_link = before != nullptr && before->mode == git::FileMode::gitlink;
        commit = commit.empty() && is_link ? CommitId(before->id) : commit;
        if (!commit.empty() && (!is_link || before->id != commit || has_new_source)) {
            moves.push_back({submodule, commit, is_link && has_new_source});
        }
    }
    return moves;
}

std::vector<LeftOut> edited_submodules(const WorkspacePaths& paths, const CaptureRules& rules,
                                       const git::Index& index, const std::vector<LeftOut>& refused) {
    const git::Submodules declared = gitmodules_in(paths.tree);
    if (declared.empty() && !fs::exists(SubmoduleRecord::parent(paths))) {
        return {};
    }
    const EditFinder finder(paths, rules);
    std::vector<LeftOut> edited;
    for (const git::Entry& entry : index.entries()) {
        if (entry.mode != git::FileMode::gitlink ||
            std::ranges::find(refused, entry.path, &LeftOut::path) != refused.end()) {
            continue;
        }
        const bool ignores = declared.contains(entry.path) && declared.at(entry.path).ignores_new_files;
        const auto edits = unless_damaged([&] { return finder.edits_in(entry, ignores); });
        if (!edits) {
            edited.push_back({entry.path + '/', "cannot be read"});
        } else if (!edits->empty()) {
            edited.push_back(
                {entry.path + '/',
                 fmt::format(
                     "is a submodule, so its files belong to another repository, and the changes to {} "
                     "cannot be committed. Make the change outside it, or check out a commit that its "
                     "server has",
                     one_line(masked(join(*edits, ", "))))});
        }
    }
    return edited;
}

} // namespace loops::workspace
