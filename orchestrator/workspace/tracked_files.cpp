#include "workspace/tracked_files.h"

namespace loops::workspace {

TrackedFiles::TrackedFiles(std::vector<git::Entry> entries)
    : entries_(std::move(entries)), kept_(entries_.size()) {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        by_size_.emplace(entries_[i].size, i);
    }
}

const git::Entry* TrackedFiles::at(const std::string& path) const {
    const auto found = std::ranges::lower_bound(entries_, path, {}, &git::Entry::path);
    return found != entries_.end() && found->path == path ? &*found : nullptr;
}

std::span<const git::Entry> TrackedFiles::inside(const std::string& folder) const {
    // '0' is the character after the slash.
    return {std::ranges::lower_bound(entries_, folder + '/', {}, &git::Entry::path),
            std::ranges::lower_bound(entries_, folder + '0', {}, &git::Entry::path)};
}

const git::Entry* TrackedFiles::entry_like(const fs::path& file, const struct stat& status) const {
    const auto [first, last] = by_size_.equal_range(static_cast<std::uint32_t>(status.st_size));
    if (first == last) {
        return nullptr;
    }
    const git::ObjectId id = git::hash_file(file);
    const auto found =
        std::find_if(first, last, [&](const auto& sized) { return entries_[sized.second].id == id; });
    return found == last ? nullptr : &entries_[found->second];
}

void TrackedFiles::keep(const git::Entry& entry) { kept_[&entry - entries_.data()] = true; }

Strings TrackedFiles::not_kept() const {
    Strings paths;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        if (!kept_[i]) {
            paths.push_back(entries_[i].path);
        }
    }
    return paths;
}

} // namespace loops::workspace
