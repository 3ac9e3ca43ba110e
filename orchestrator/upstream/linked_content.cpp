#include "upstream/linked_content.h"

#include "base/secrets.h"
#include "git/mirror.h"
#include "model/repo_url.h"
#include "upstream/lfs_objects.h"
#include "workspace/absent.h"

#include <fmt/core.h>

namespace loops::upstream {
namespace {

/// One repository of a checkout: the job's own, or a submodule.
struct Linked {
    std::string url;
    CommitId commit;
    std::string path; // "" for the job's own.
    bool is_peoples = false;
    int depth = 0;

    [[nodiscard]] std::string path_of(const std::string& inner) const { return fs::path(path) / inner; }
};

/// Walks a commit and its submodules. Without the mirror's lock, it only finds out whether anything lacks.
class LinkWalk {
public:
    enum class Lock : std::uint8_t { held, not_held };

    LinkWalk(const landing::JobMirror& mirror, const Strings& allowed_hosts, const std::stop_token& stop,
             Lock lock)
        : mirror_(mirror), stop_(stop), sources_(mirror, allowed_hosts, stop),
          may_fetch_(lock == Lock::held) {}

    [[nodiscard]] bool has_to_fetch() const { return has_to_fetch_; }

    [[nodiscard]] Strings notes() const {
        Strings notes = absent_.notes();
        notes.insert(notes.end(), stale_.begin(), stale_.end());
        return notes;
    }

    void visit(const Linked& linked, const std::vector<CommitId>& agents_work = {}) {
        const git::Repository repository(mirror_.path);
        const TreeId tree = repository.commit(linked.commit).tree;
        git::Index index(repository);
        index.read_tree(tree);
        const std::vector<git::Entry> entries = index.entries();
        const LfsSettings lfs(repository, tree);
        if (linked.is_peoples && !lfs.url.empty() &&
            std::ranges::none_of(agents_work, [&](const CommitId& work) {
                return LfsSettings(repository, repository.commit(work).tree).url == lfs.url;
            })) {
            sources_.trust(lfs.url);
        }
        if (git::uses_lfs(repository, entries)) {
            take_lfs_files(linked, lfs.url, lacking_lfs_files(repository, index, lfs));
        }
        const git::Submodules declared = git::declared_submodules(repository, tree);
        for (const git::Entry& entry : entries) {
            if (entry.mode != git::FileMode::gitlink) {
                continue;
            }
            const auto found = declared.find(entry.path);
            if (found == declared.end()) {
                absent_.submodules.push_back(linked.path_of(entry.path));
            } else {
                visit_submodule(repository, linked, {found->second, CommitId(entry.id)}, agents_work);
            }
        }
    }

    void confirm(const workspace::SubmoduleMove& move) {
        const git::Repository repository(mirror_.path);
        const Linked linked{git::submodule_url(parent_url(mirror_.job.repo), move.submodule.url).value(),
                            move.commit, move.submodule.path, false, 1};
        if (!has(git::holders_of(repository, linked.commit), git::submodule_references(linked.url))) {
            if (!may_fetch()) {
                return;
            }
            // git takes a commit that the mirror has from anywhere for one that it has just fetched.
            sources_.hold(repository, linked.url, linked.commit, !repository.has_commit(linked.commit));
        }
        if (!move.submodule.is_skipped) {
            visit(linked);
        }
    }

private:
    /// To be asked only when there is something to fetch.
    bool may_fetch() {
        has_to_fetch_ = true;
        return may_fetch_;
    }

    void take_lfs_files(const Linked& linked, const std::string& server, const LackingLfsFiles& files) {
        // git-lfs goes wherever a server sends it, so it is not let loose on a URL that an agent wrote.
        const bool is_own = linked.path.empty();
        const bool is_trusted = is_own ? !linked.url.empty() : sources_.trusted(linked.url).has_value();
        for (const Strings& paths : {files.excluded, is_trusted ? Strings{} : keys_of(files.wanted)}) {
            for (const std::string& path : paths) {
                absent_.lfs_files.push_back(linked.path_of(path));
            }
        }
        if (!is_trusted || files.wanted.empty() || !may_fetch()) {
            return;
        }
        if (is_own) {
            fetch_lfs_files(mirror_, sources_, linked.url,
                            linked.is_peoples ? server : lfs_server_of_base(mirror_), files, stop_);
            return;
        }
        sources_.with_any_remote(linked.url, [&](const git::Remote& remote) {
            fetch_lfs_files(mirror_, sources_, remote.url, server, files, stop_);
        });
    }

    /// Whether people chose this URL, or this commit of a URL that they chose before.
    [[nodiscard]] bool is_chosen_by_people(const git::Repository& repository,
                                           const workspace::SubmoduleMove& link, const std::string& url,
                                           const std::vector<CommitId>& agents_work) const {
        for (const CommitId& work : agents_work) {
            const TreeId tree = repository.commit(work).tree;
            for (const auto& [path, theirs] : git::declared_submodules(repository, tree)) {
                const bool has_commit = repository.entry(tree, path).value_or(git::Entry{}).id == link.commit;
                if (theirs.url == link.submodule.url && (has_commit || !sources_.trusted(url))) {
                    return false;
                }
            }
        }
        return true;
    }

    void visit_submodule(const git::Repository& repository, const Linked& parent,
                         const workspace::SubmoduleMove& link, const std::vector<CommitId>& agents_work) {
        Linked linked{"", link.commit, parent.path_of(link.submodule.path), false, parent.depth + 1};
        if (linked.depth > git::deepest_submodule || ++count_ > git::most_submodules) {
            throw Error("there are too many submodules within submodules at " + one_line(linked.path));
        }
        const std::string key = "submodule." + link.submodule.name + ".update";
        const auto url =
            git::submodule_url(parent.path.empty() ? parent_url(parent.url) : parent.url, link.submodule.url);
        linked.url = url ? *url : "";
        linked.is_peoples =
            url && parent.is_peoples && is_chosen_by_people(repository, link, *url, agents_work);
        const bool is_held = !git::holders_of(repository, linked.commit).empty();
        if (link.submodule.is_skipped || (!is_held && git::setting_of(mirror_.path, key) == "none")) {
            absent_.submodules.push_back(linked.path);
            return;
        }
        if (linked.is_peoples) {
            sources_.trust(*url);
        }
        const auto taken = unless_damaged([&] {
            if (parent.is_peoples && sources_.trusted(url.value())) {
                sources_.refresh(*url);
            }
            if (!is_held && may_fetch()) {
                sources_.hold(repository, url.value(), linked.commit, true);
            }
        });
        if (!taken && !is_held && parent.path.empty() && !parent.is_peoples &&
            !sources_.trusted(linked.url) && !taken.error().can_pass()) {
            return; // An agent has changed how it is declared, and must be able to run again to mend that.
        }
        if (!taken && (!is_held || stop_.stop_requested())) {
            throw Error(
                fmt::format("the submodule {}: {}\nTo do without it, run `git config --global {} none` "
                            "as the daemon's user.",
                            one_line(linked.path), taken.error().message(), shell_word(one_line(key))),
                taken.error().can_pass() ? ErrorKind::unavailable : ErrorKind::failed);
        }
        if (!taken) {
            stale_.push_back(fmt::format("The submodule {} is checked out, but may lack newer commits: {}",
                                         one_line(linked.path), one_line(taken.error().message(), 400)));
        }
        if (is_held || may_fetch_) {
            visit(linked);
        }
    }

    const landing::JobMirror& mirror_;
    std::stop_token stop_;
    Sources sources_;
    bool may_fetch_;
    bool has_to_fetch_ = false;
    int count_ = 0;
    workspace::Absent absent_;
    Strings stale_;
};

/// Looks first, so that another job's slow fetch holds up only those that have to fetch too.
void walk_and_fetch(const landing::JobMirror& mirror, const Strings& allowed_hosts,
                    const std::stop_token& stop, const std::function<void(LinkWalk&)>& walk) {
    LinkWalk look(mirror, allowed_hosts, stop, LinkWalk::Lock::not_held);
    walk(look);
    if (look.has_to_fetch()) {
        const Fd lock = git::lock_mirror(mirror.path, stop);
        LinkWalk fetch(mirror, allowed_hosts, stop, LinkWalk::Lock::held);
        walk(fetch);
    }
}

bool may_have_links(const fs::path& mirror, const CommitId& commit) {
    const git::Repository repository(mirror);
    const TreeId tree = repository.commit(commit).tree;
    return fs::exists(git::LfsStore(mirror).folder()) || repository.entry(tree, ".gitmodules") ||
           contains(repository.file(tree, ".gitattributes").value_or(""), "filter=lfs");
}

} // namespace

Strings adopt_linked_content(const landing::JobMirror& mirror, const CommitId& commit,
                             const std::vector<CommitId>& agents_work, const std::stop_token& stop) {
    LinkWalk walk(mirror, {}, stop, LinkWalk::Lock::held);
    walk.visit({.url = mirror.job.repo, .commit = commit, .is_peoples = true}, agents_work);
    return walk.notes();
}

void fetch_linked_content(const landing::JobMirror& mirror, const CommitId& commit,
                          const Strings& allowed_hosts, const std::stop_token& stop) {
    if (!commit.empty() && may_have_links(mirror.path, commit)) {
        walk_and_fetch(mirror, allowed_hosts, stop,
                       [&](LinkWalk& walk) { walk.visit({mirror.job.repo, commit}); });
    }
}

std::optional<std::string> objection_to(const landing::JobMirror& mirror,
                                        const workspace::SubmoduleMove& move, const Strings& allowed_hosts,
                                        const std::stop_token& stop) {
    const auto confirmed = unless_damaged(
        [&] { walk_and_fetch(mirror, allowed_hosts, stop, [&](LinkWalk& walk) { walk.confirm(move); }); });
    if (confirmed || stop.stop_requested()) {
        confirmed.value();
        return std::nullopt;
    }
    return "is a submodule, and can point only to a commit that the server at its URL gives, never to one "
           "that was made here: " +
           one_line(masked(confirmed.error().message()), 600);
}

} // namespace loops::upstream
