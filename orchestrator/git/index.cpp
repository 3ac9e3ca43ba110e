#include "git/index.h"

#include "git/handles.h"

#include <git2/sys/repository.h>

namespace loops::git {
namespace {

std::string filtered(const Repository& repository, const std::string& path, std::string content,
                     git_filter_mode_t direction) {
    const auto filters = acquire<FiltersPtr>("read .gitattributes", git_filter_list_load, raw(repository),
                                             nullptr, path.c_str(), direction, GIT_FILTER_ALLOW_UNSAFE);
    if (!filters) {
        return content;
    }
    Buffer result;
    check(git_filter_list_apply_to_buffer(&result, filters.get(), content.data(), content.size()),
          "convert " + path);
    return result.text();
}

git_index_time index_time(const timespec& time) {
    return {static_cast<std::int32_t>(time.tv_sec), static_cast<std::uint32_t>(time.tv_nsec)};
}

} // namespace

Index::Index(const Repository& repository, const fs::path& file)
    : repository_(repository), handle_(std::make_unique<Handle>()) {
    IndexPtr index = file.empty() ? acquire<IndexPtr>("make an index", git_index_new)
                                  : acquire<IndexPtr>("read the index", git_index_open, file.c_str());
    handle_->swap(index);
    check(git_repository_set_index(raw(repository), handle_->get()), "use the index");
}

Index::~Index() = default;

void Index::read_tree(const TreeId& tree) {
    check(git_index_read_tree(handle_->get(), load_tree(repository_, tree).get()), "read a tree");
}

TreeId Index::write_tree() const {
    git_oid oid{};
    check(git_index_write_tree_to(&oid, handle_->get(), raw(repository_)), "write a tree");
    return hex(oid);
}

void Index::save() const { check(git_index_write(handle_->get()), "write the index"); }

std::vector<Entry> Index::entries() const {
    std::vector<Entry> entries(git_index_entrycount(handle_->get()));
    for (std::size_t i = 0; i < entries.size(); ++i) {
        entries[i] = entry_of(*git_index_get_byindex(handle_->get(), i));
    }
    return entries;
}

bool Index::put(const Entry& entry, const struct stat& on_disk) {
    git_index_entry added{};
    added.ctime = index_time(on_disk.st_ctim);
    added.mtime = index_time(on_disk.st_mtim);
    added.dev = static_cast<std::uint32_t>(on_disk.st_dev);
    added.ino = static_cast<std::uint32_t>(on_disk.st_ino);
    added.mode = static_cast<std::uint32_t>(entry.mode);
    added.uid = on_disk.st_uid;
    added.gid = on_disk.st_gid;
    added.file_size = static_cast<std::uint32_t>(on_disk.st_size);
    added.id = oid_of(entry.id);
    added.path = entry.path.c_str();
    return git_index_add(handle_->get(), &added) == 0;
}

void Index::remove(const std::string& path) {
    check(git_index_remove(handle_->get(), path.c_str(), 0), "remove " + path);
}

std::string Index::for_workspace(const std::string& path, std::string content) const {
    return filtered(repository_, path, std::move(content), GIT_FILTER_TO_WORKTREE);
}

std::string Index::for_mirror(const std::string& path, std::string content) const {
    return filtered(repository_, path, std::move(content), GIT_FILTER_TO_ODB);
}

} // namespace loops::git
