#include "git/repository.h"

#include "base/lock.h"
#include "git/handles.h"
#include "git/mirror.h"

#include <malloc.h>

namespace loops::git {
namespace {

/// The caller holds the lock on the branches, so a lock file of git's own is a dead process's.
void write_branch(const Repository& repository, const fs::path& mirror, const std::string& name,
                  const CommitId& commit) {
    const CommitPtr target = load_commit(repository, commit);
    const std::string reference = "refs/heads/" + name;
    fs::remove(mirror / (reference + ".lock"));
    const bool new_folder = !fs::exists((mirror / reference).parent_path());
    acquire<ReferencePtr>("move " + name, git_reference_create, raw(repository), reference.c_str(),
                          git_commit_id(target.get()), 1, nullptr);
    if (new_folder) {
        sync_folder(mirror / "refs/heads");
    }
}

} // namespace

Repository::Repository(const fs::path& mirror) : mirror_(mirror), handle_(std::make_unique<Handle>()) {
    start_library();
    handle_->reset(
        acquire<RepositoryPtr>("open the mirror", git_repository_open_bare, mirror.c_str()).release());
    pin_ = pin_objects(mirror); // libgit2 looks at the objects only when one is asked for.
}

Repository::~Repository() {
    handle_.reset();
    // A large tree takes tens of MiB for a moment, which the allocator would otherwise keep.
    malloc_trim(0);
}

bool Repository::has_object(const ObjectId& id) const {
    const git_oid oid = oid_of(id);
    const auto objects = acquire<Owned<git_odb, git_odb_free>>("read a file", git_repository_odb, raw(*this));
    return git_odb_exists(objects.get(), &oid) == 1;
}

bool Repository::has_commit(const CommitId& id) const {
    return bool(guarded([&] { load_commit(*this, id); }));
}

std::optional<CommitId> Repository::branch(const std::string& name) const {
    git_oid oid{};
    const int code = git_reference_name_to_id(&oid, raw(*this), ("refs/heads/" + name).c_str());
    if (code == GIT_ENOTFOUND) {
        return std::nullopt;
    }
    check(code, "read " + name);
    return CommitId(hex(oid));
}

void Repository::set_branch(const std::string& name, const CommitId& commit) const {
    const Fd lock = lock_folder(mirror_ / "refs/heads");
    write_branch(*this, mirror_, name, commit);
}

bool Repository::swap_branch(const std::string& name, const CommitId& from, const CommitId& to) const {
    const Fd lock = lock_folder(mirror_ / "refs/heads");
    const auto present = branch(name);
    if (present != from && present != to) {
        return false;
    }
    write_branch(*this, mirror_, name, to);
    return true;
}

std::map<std::string, CommitId> Repository::references(const std::string& prefix) const {
    const auto all = acquire<ReferencesPtr>("list references", git_reference_iterator_glob_new, raw(*this),
                                            (prefix + '*').c_str());
    std::map<std::string, CommitId> found;
    for (git_reference* next = nullptr; git_reference_next(&next, all.get()) == 0;) {
        const ReferencePtr reference(next);
        if (const git_oid* target = git_reference_target(next)) {
            found.emplace(git_reference_name(next) + prefix.size(), hex(*target));
        }
    }
    return found;
}

Commit Repository::commit(const CommitId& id) const {
    const CommitPtr loaded = load_commit(*this, id);
    Commit commit{.tree = TreeId(hex(*git_commit_tree_id(loaded.get()))),
                  .message = git_commit_message(loaded.get())};
    for (unsigned i = 0; i < git_commit_parentcount(loaded.get()); ++i) {
        commit.parents.emplace_back(hex(*git_commit_parent_id(loaded.get(), i)));
    }
    return commit;
}

CommitId Repository::write_commit(const Commit& commit, const Author& author, Time time) const {
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(time.time_since_epoch());
    const auto signature =
        acquire<SignaturePtr>("use the author in the settings", git_signature_new, author.name.c_str(),
                              author.email.c_str(), seconds.count(), 0);
    std::vector<CommitPtr> owners;
    std::vector<const git_commit*> parents;
    parents.reserve(commit.parents.size());
    for (const CommitId& parent : commit.parents) {
        parents.push_back(owners.emplace_back(load_commit(*this, parent)).get());
    }
    git_oid oid{};
    check(git_commit_create(&oid, raw(*this), nullptr, signature.get(), signature.get(), nullptr,
                            commit.message.c_str(), load_tree(*this, commit.tree).get(), parents.size(),
                            parents.data()),
          "write a commit");
    // libgit2 syncs each object and its folder, but not the entry of a folder that is new.
    sync_folder(mirror_ / "objects");
    return CommitId(hex(oid));
}

bool Repository::reaches(const CommitId& commit, const CommitId& ancestor) const {
    const git_oid later = oid_of(commit);
    const git_oid earlier = oid_of(ancestor);
    return commit == ancestor ||
           check(git_graph_descendant_of(raw(*this), &later, &earlier), "read history") == 1;
}

std::optional<CommitId> Repository::merge_base(const CommitId& one, const CommitId& other) const {
    const std::array ids{oid_of(one), oid_of(other)};
    git_oid base{};
    const int code = git_merge_base(&base, raw(*this), &ids.front(), &ids.back());
    if (code == GIT_ENOTFOUND) {
        return std::nullopt;
    }
    check(code, "read history");
    return CommitId(hex(base));
}

std::optional<Entry> Repository::entry(const TreeId& tree, const std::string& path) const {
    constexpr std::size_t most_folders_kept = 32;
    auto& folders = handle_->folders;
    if (folders.size() > most_folders_kept) {
        folders.clear();
    }
    TreeId folder = tree;
    for (std::size_t start = 0;;) {
        TreePtr& loaded = folders[folder];
        if (!loaded) {
            loaded = load_tree(*this, folder);
        }
        const std::size_t end = path.find('/', start);
        const git_tree_entry* found =
            git_tree_entry_byname(loaded.get(), path.substr(start, end - start).c_str());
        const bool is_last = end == std::string::npos;
        if (found == nullptr || (git_tree_entry_type(found) == GIT_OBJECT_TREE) == is_last) {
            return std::nullopt;
        }
        if (is_last) {
            return Entry{path, static_cast<FileMode>(git_tree_entry_filemode(found)),
                         hex(*git_tree_entry_id(found))};
        }
        folder = TreeId(hex(*git_tree_entry_id(found)));
        start = end + 1;
    }
}

std::optional<std::string> Repository::file(const TreeId& tree, const std::string& path) const {
    const auto found = entry(tree, path);
    return found && found->is_regular() ? std::optional(blob(found->id)) : std::nullopt;
}

Strings Repository::changed_paths(const TreeId& from, const TreeId& to) const {
    const auto diff = acquire<DiffPtr>("compare trees", git_diff_tree_to_tree, raw(*this),
                                       load_tree(*this, from).get(), load_tree(*this, to).get(), nullptr);
    Strings paths;
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
        paths.emplace_back(git_diff_get_delta(diff.get(), i)->new_file.path);
    }
    // A file that became a link is there as deleted and as added.
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    return paths;
}

std::string Repository::blob(const ObjectId& id) const {
    const git_oid oid = oid_of(id);
    const auto blob = acquire<BlobPtr>("read a file", git_blob_lookup, raw(*this), &oid);
    return {static_cast<const char*>(git_blob_rawcontent(blob.get())), git_blob_rawsize(blob.get())};
}

Bytes Repository::blob_size(const ObjectId& id) const {
    const git_oid oid = oid_of(id);
    const auto objects = acquire<Owned<git_odb, git_odb_free>>("read a file", git_repository_odb, raw(*this));
    std::size_t size = 0;
    git_object_t type = GIT_OBJECT_INVALID;
    check(git_odb_read_header(&size, &type, objects.get(), &oid), "read a file");
    return size;
}

ObjectId Repository::write_blob(std::string_view content) const {
    git_oid oid{};
    const char* bytes = content.empty() ? "" : content.data();
    check(git_blob_create_from_buffer(&oid, raw(*this), bytes, content.size()), "store a file");
    return hex(oid);
}

std::unique_lock<std::mutex> turn_for_large_file(bool is_large) {
    static std::mutex turn;
    return is_large ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
}

bool is_branch_name(const std::string& name) {
    start_library();
    int valid = 0;
    return name.find('\0') == std::string::npos && git_branch_name_is_valid(&valid, name.c_str()) == 0 &&
           valid == 1;
}

ObjectId hash_blob(std::string_view content) {
    start_library();
    git_oid oid{};
    check(git_odb_hash(&oid, content.empty() ? "" : content.data(), content.size(), GIT_OBJECT_BLOB),
          "hash a file");
    return hex(oid);
}

ObjectId hash_file(const fs::path& path) {
    start_library();
    git_oid oid{};
    check(git_odb_hashfile(&oid, path.c_str(), GIT_OBJECT_BLOB), "read a file");
    return hex(oid);
}

} // namespace loops::git
