#pragma once

#include "git/repository.h"

#include <span>
#include <sys/stat.h>

namespace loops::workspace {

/// The files that were checked out into a workspace, and which of them a capture keeps.
class TrackedFiles {
public:
    /// `entries` are in the order of their paths.
    explicit TrackedFiles(std::vector<git::Entry> entries);

    [[nodiscard]] const std::vector<git::Entry>& all() const { return entries_; }
    /// Null if there is none.
    [[nodiscard]] const git::Entry* at(const std::string& path) const;
    [[nodiscard]] std::span<const git::Entry> inside(const std::string& folder) const;

    /// A checked-out file that has the same content as this regular file, or null.
    [[nodiscard]] const git::Entry* entry_like(const fs::path& file, const struct stat& status) const;

    /// Takes only an entry that this object gave.
    void keep(const git::Entry& entry);

    [[nodiscard]] Strings not_kept() const;

private:
    std::vector<git::Entry> entries_;
    std::vector<bool> kept_;
    std::multimap<std::uint32_t, std::size_t> by_size_;
};

} // namespace loops::workspace
