#include "workspace/lfs_capture.h"

#include "workspace/exclusions.h"

#include <fcntl.h>
#include <functional>

namespace loops::workspace {
namespace {

/// Whether `test` holds for any of the overlapping pieces of a file. Each secret is whole in one of them.
bool any_piece(const fs::path& file, const Strings& secrets,
               const std::function<bool(std::string_view)>& test) {
    std::size_t overlap = 4 * kib;
    for (const std::string& secret : secrets) {
        overlap = std::max(overlap, secret.size());
    }
    const Fd source = open_regular(file).value();
    std::string piece;
    for (std::string more; !(more = read_up_to(source.get(), 256 * kib)).empty();) {
        piece.erase(0, piece.size() - std::min(piece.size(), overlap));
        piece += more;
        if (test(piece)) {
            return true;
        }
    }
    return false;
}

} // namespace

Result<git::ObjectId> LfsCapture::store(const FoundFile& file) {
    const auto size = static_cast<Bytes>(file.status.st_size);
    const std::string text = read_file(file.source, git::largest_lfs_pointer, Links::refuse).value_or("");
    if (const auto written = git::parse_lfs_pointer(text)) {
        // A pointer from the repository's history has its content on the server.
        if (!store_.has(*written) && !repository_.has_object(git::hash_blob(text))) {
            return Error("is a Git LFS pointer to content that is not here: write the content itself");
        }
        fs::create_directories(store_.folder());
        return repository_.write_blob(text);
    }
    // A sparse file takes no room in the sandbox, and its whole size here.
    if (size > room_) {
        return Error("does not fit into the " + size_text(rules_.lfs_room) +
                     " that one run may add to Git LFS (sandbox.disk)");
    }
    const git::LfsDraft draft(rules_.mirror);
    const fs::path copy = draft.folder() / "content";
    const Fd target(open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
    if (!target) {
        throw system_failure("cannot store " + one_line(file.path));
    }
    git::copy_content(file.source, target, size);
    const git::LfsPointer pointer = git::lfs_pointer_for(copy);
    if (!store_.has(pointer)) {
        if (const auto why = leak_in(copy, file.path)) {
            return Error(*why);
        }
        store_.keep(copy, pointer);
        room_ -= size;
    }
    const bool is_as_before = file.before != nullptr && file.before->is_regular() &&
                              git::lfs_pointer_in(repository_, file.before->id) == pointer;
    return is_as_before ? file.before->id : repository_.write_blob(pointer.text());
}

std::optional<std::string> LfsCapture::leak_in(const fs::path& copy, const std::string& path) const {
    std::optional<std::string> why;
    const bool leaks = any_piece(copy, rules_.secrets, [&](std::string_view piece) {
        why = content_exclusion(piece, "", rules_.secrets);
        if (!why) {
            return false;
        }
        // What the tip's version already holds is no new leak.
        const auto explains = [&](std::string_view before) {
            return !content_exclusion(piece, before, rules_.secrets);
        };
        const std::string before = repository_.file(rules_.tip, path).value_or("");
        const auto pointer = git::parse_lfs_pointer(before);
        return !(pointer && store_.has(*pointer) ? any_piece(store_.path(*pointer), rules_.secrets, explains)
                                                 : explains(before));
    });
    return leaks ? why : std::nullopt;
}

} // namespace loops::workspace
