#include "git/index.h"

#include "base/encoding.h"
#include "git/attribute_text.h"
#include "git/handles.h"

#include <git2/sys/repository.h>
#include <map>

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

const char* attribute_value(const Repository& repository, const std::string& path, const char* name) {
    constexpr auto sources = GIT_ATTR_CHECK_INDEX_ONLY | GIT_ATTR_CHECK_NO_SYSTEM;
    const char* value = nullptr;
    check(git_attr_get(&value, raw(repository), sources, path.c_str(), name), "read .gitattributes");
    return value;
}

/// git has names of its own for an encoding of one byte order that still begins with a mark.
constexpr std::string_view marked_suffix = "-bom";

bool needs_conversion(const std::string& encoding) { return !one_of(encoding, "", "utf-8", "utf8"); }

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
    read_attributes();
}

void Index::read_attributes() {
    std::map<std::string, std::string> files;
    bool has_quotes = false;
    for (std::size_t i = 0; i < git_index_entrycount(handle_->get()); ++i) {
        const git_index_entry& found = *git_index_get_byindex(handle_->get(), i);
        if (std::string_view(found.path).ends_with(".gitattributes") && entry_of(found).is_regular()) {
            const std::string text = repository_.blob(hex(found.id));
            has_quotes = has_quotes || contains(text, "\"");
            files[found.path] = text;
        }
    }
    if (!has_quotes && !unquoted_) {
        return;
    }
    unquoted_ = std::make_unique<Handle>();
    acquire<IndexPtr>("make an index", git_index_new).swap(*unquoted_);
    for (const auto& [path, text] : files) {
        git_index_entry entry{};
        entry.mode = static_cast<std::uint32_t>(FileMode::plain);
        entry.id = oid_of(repository_.write_blob(with_unquoted_patterns(text)));
        entry.path = path.c_str();
        check(git_index_add(unquoted_->get(), &entry), "read " + path);
    }
    check(git_repository_set_index(raw(repository_), unquoted_->get()), "use the index");
}

bool Index::has_idents(const std::string& path, std::string_view content) const {
    return contains(content, "$Id") &&
           git_attr_value(attribute_value(repository_, path, "ident")) == GIT_ATTR_VALUE_TRUE;
}

Index::~Index() = default;

void Index::read_tree(const TreeId& tree) {
    check(git_index_read_tree(handle_->get(), load_tree(repository_, tree).get()), "read a tree");
    read_attributes();
}

TreeId Index::write_tree() const {
    git_oid oid{};
    check(git_index_write_tree_to(&oid, handle_->get(), raw(repository_)), "write a tree");
    return TreeId(hex(oid));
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
    const bool is_added = git_index_add(handle_->get(), &added) == 0;
    // A checkout puts each file again, with what is on the disk.
    if (is_added && entry.holds_attributes() && on_disk.st_ino == 0) {
        read_attributes();
    }
    return is_added;
}

void Index::remove(const std::string& path) {
    check(git_index_remove(handle_->get(), path.c_str(), 0), "remove " + path);
    if (Entry{path}.holds_attributes()) {
        read_attributes();
    }
}

std::string Index::for_workspace(const std::string& path, std::string content) const {
    if (has_idents(path, content)) {
        content = replace_all(content, "$Id$", "$Id: " + hash_blob(content) + " $");
    }
    content = filtered(repository_, path, std::move(content), GIT_FILTER_TO_WORKTREE);
    const std::string encoding = lower(attribute(path, "working-tree-encoding"));
    if (!needs_conversion(encoding) || content.empty()) {
        return content;
    }
    const bool is_marked = encoding.ends_with(marked_suffix);
    const std::string target = encoding.substr(0, encoding.size() - (is_marked ? marked_suffix.size() : 0));
    // A file that cannot be converted is checked out as it is stored, as git does.
    return reencoded(is_marked ? "\uFEFF" + content : content, "UTF-8", target).value_or(content);
}

Result<std::string> Index::for_mirror(const std::string& path, std::string content) const {
    const std::string encoding = lower(attribute(path, "working-tree-encoding"));
    if (needs_conversion(encoding) && !content.empty()) {
        constexpr std::size_t stem = std::string_view("utf-16").size();
        const std::string source = encoding.ends_with(marked_suffix) ? encoding.substr(0, stem) : encoding;
        // Without this rule of git's, any text of an even length would pass for UTF-16.
        const bool has_mark = content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF") ||
                              content.starts_with(std::string_view("\0\0\xFE\xFF", 4));
        const bool is_wide = source.starts_with("utf-16") || source.starts_with("utf-32");
        auto converted = reencoded(content, source, "UTF-8");
        if (!converted || (is_wide && has_mark != one_of(source, "utf-16", "utf-32"))) {
            return Error("is not in its working-tree-encoding, " + one_line(encoding, 40));
        }
        content = std::move(*converted);
    }
    if (has_idents(path, content)) {
        content = with_bare_idents(content);
    }
    return filtered(repository_, path, std::move(content), GIT_FILTER_TO_ODB);
}

std::string Index::attribute(const std::string& path, const char* name) const {
    const char* value = attribute_value(repository_, path, name);
    return git_attr_value(value) == GIT_ATTR_VALUE_STRING ? value : "";
}

} // namespace loops::git
