#pragma once

#include "git/repository.h"

#include <sys/stat.h>

namespace loops::git {

/// A tree in the making. It becomes the repository's index, and so its source of .gitattributes:
/// libgit2 is never shown a working folder.
class Index {
public:
    /// In memory, or else read from `file` if that exists.
    explicit Index(const Repository& repository, const fs::path& file = {});
    ~Index();

    void read_tree(const TreeId& tree);
    [[nodiscard]] TreeId write_tree() const;
    void save() const;

    /// In the order of their paths' bytes.
    [[nodiscard]] std::vector<Entry> entries() const;
    /// False if git refuses the path. `on_disk` describes the file as it was checked out.
    [[nodiscard]] bool put(const Entry& entry, const struct stat& on_disk = {});
    void remove(const std::string& path);

    /// Content with the line ends, `ident` and encoding that the tree's .gitattributes ask for, on its way
    /// out or in. A file that is not in its encoding cannot go in.
    [[nodiscard]] std::string for_workspace(const std::string& path, std::string content) const;
    [[nodiscard]] Result<std::string> for_mirror(const std::string& path, std::string content) const;

    /// The value that the tree's .gitattributes give, or "" if they give no text.
    [[nodiscard]] std::string attribute(const std::string& path, const char* name) const;

    struct Handle;

private:
    [[nodiscard]] bool has_idents(const std::string& path, std::string_view content) const;
    void read_attributes();

    const Repository& repository_;
    std::unique_ptr<Handle> handle_;
    /// libgit2 cannot read a quoted pattern. Once a .gitattributes has one, this index holds copies of all
    /// those files without the quotes.
    std::unique_ptr<Handle> unquoted_;
};

} // namespace loops::git
