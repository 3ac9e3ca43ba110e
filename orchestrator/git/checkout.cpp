#include "git/checkout.h"

#include "git/lfs.h"

#include <fcntl.h>
#include <future>
#include <unistd.h>

namespace loops::git {
namespace {

constexpr std::size_t least_share = 1000; // A thread is not worth starting for fewer entries.
constexpr unsigned most_writers = 4;

/// All folders come first, so that nothing is ever written through a link.
void make_folders(const std::vector<Entry>& entries, const fs::path& folder) {
    std::string_view latest;
    for (const Entry& entry : entries) {
        const std::string_view path = entry.path;
        const auto needed = entry.mode == FileMode::gitlink ? path : path.substr(0, path.rfind('/') + 1);
        if (std::exchange(latest, needed) != needed) {
            fs::create_directories(folder / needed);
        }
    }
}

/// Writes entries on one thread, for which it opens the mirror anew.
class EntryWriter {
public:
    EntryWriter(const fs::path& mirror, const std::vector<Entry>& attributes, const Destination& destination)
        : repository_(mirror), attributes_(repository_), converts_(!attributes.empty()),
          destination_(destination), lfs_(mirror) {
        for (const Entry& entry : attributes) {
            (void)attributes_.put(entry);
        }
    }

    /// Gives how the entry lies on the disk.
    [[nodiscard]] struct stat write(const Entry& entry) {
        const std::string path = destination_.folder.native() + '/' + entry.path;
        struct stat status{};
        if (!(entry.is_regular() ? write_regular(entry, path, status) : write_other(entry, path, status))) {
            throw system_failure("cannot check out " + one_line(entry.path));
        }
        return status;
    }

    [[nodiscard]] const Strings& pointers() const { return pointers_; }

private:
    /// The pointer in `blob`, if the file is under LFS and its content is here.
    std::optional<LfsPointer> stored_lfs_object(const Entry& entry, std::string_view blob) {
        auto pointer = converts_ ? parse_lfs_pointer(blob) : std::nullopt;
        if (!pointer || pointer->size == 0 || attributes_.attribute(entry.path, "filter") != "lfs") {
            return std::nullopt;
        }
        if (!lfs_.has(*pointer)) {
            pointers_.push_back(entry.path);
            return std::nullopt;
        }
        return pointer;
    }

    bool write_regular(const Entry& entry, const std::string& path, struct stat& status) {
        const auto turn = turn_for_large_file(repository_.blob_size(entry.id) > large_file);
        std::string content = repository_.blob(entry.id);
        const auto pointer = stored_lfs_object(entry, content);
        if (pointer) {
            content.clear();
        } else if (converts_) {
            content = attributes_.for_workspace(entry.path, std::move(content));
        }
        const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                           entry.mode == FileMode::executable ? 0777 : 0666));
        if (file && pointer) {
            copy_content(lfs_.path(*pointer), file, pointer->size);
        }
        const auto& owner = destination_.owner;
        return file && write_all(file.get(), content) &&
               (!owner || fchown(file.get(), *owner, *owner) == 0) && fstat(file.get(), &status) == 0;
    }

    bool write_other(const Entry& entry, const std::string& path, struct stat& status) const {
        if (entry.mode == FileMode::link) {
            fs::create_symlink(repository_.blob(entry.id), path);
        }
        return lstat(path.c_str(), &status) == 0;
    }

    Repository repository_;
    Index attributes_;
    bool converts_;
    const Destination& destination_;
    LfsStore lfs_;
    Strings pointers_;
};

} // namespace

Strings write_files(const fs::path& mirror, Index& index, const Destination& destination) {
    const std::vector<Entry> entries = index.entries();
    make_folders(entries, destination.folder);
    std::vector<Entry> attributes;
    std::ranges::copy_if(entries, std::back_inserter(attributes), &Entry::holds_attributes);

    std::vector<struct stat> on_disk(entries.size());
    const std::size_t writers = std::clamp<std::size_t>(
        entries.size() / least_share, 1, std::clamp(std::thread::hardware_concurrency(), 1U, most_writers));
    // Each thread takes a run of paths, so that threads seldom wait for the same folder.
    const auto write_share = [&](std::size_t share) {
        EntryWriter writer(mirror, attributes, destination);
        for (auto i = entries.size() * share / writers; i < entries.size() * (share + 1) / writers; ++i) {
            on_disk[i] = writer.write(entries[i]);
        }
        return writer.pointers();
    };
    std::vector<std::future<Strings>> others;
    for (std::size_t share = 1; share < writers; ++share) {
        others.push_back(std::async(std::launch::async, write_share, share));
    }
    Strings pointers = write_share(0);
    for (auto& other : others) {
        std::ranges::move(other.get(), std::back_inserter(pointers));
    }

    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (!index.put(entries[i], on_disk[i])) {
            throw Error("cannot check out " + one_line(entries[i].path));
        }
    }
    return pointers;
}

void refresh_index(Index& index, const fs::path& folder) {
    for (const Entry& entry : index.entries()) {
        struct stat status{};
        if (lstat((folder.native() + '/' + entry.path).c_str(), &status) != 0 || !index.put(entry, status)) {
            throw system_failure("cannot check out " + one_line(entry.path));
        }
    }
}

} // namespace loops::git
