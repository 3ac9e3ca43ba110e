#include "git/lfs.h"

#include "base/ids.h"
#include "base/process.h"

#include <charconv>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <unistd.h>

namespace loops::git {
namespace {

constexpr std::string_view lfs_version = "version https://git-lfs.github.com/spec/v1";
constexpr std::size_t lfs_oid_size = 64;

} // namespace

std::string LfsPointer::text() const {
    return fmt::format("{}\noid sha256:{}\nsize {}\n", lfs_version, oid, size);
}

fs::path LfsPointer::place() const {
    return fs::path("lfs/objects") / oid.substr(0, 2) / oid.substr(2, 2) / oid;
}

std::optional<LfsPointer> parse_lfs_pointer(std::string_view text) {
    if (text.size() > largest_lfs_pointer || !text.starts_with(lfs_version)) {
        return std::nullopt;
    }
    constexpr std::string_view oid_lead = "oid sha256:";
    constexpr std::string_view size_lead = "size ";
    const Strings lines = split(trim(text), '\n');
    if (lines.size() != 3 || !lines[1].starts_with(oid_lead) || !lines[2].starts_with(size_lead)) {
        return std::nullopt;
    }
    LfsPointer pointer{std::string(trim(lines[1]).substr(oid_lead.size()))};
    const std::string_view digits = std::string_view(lines[2]).substr(size_lead.size());
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), pointer.size);
    const bool is_sound = fault == std::errc{} && end == digits.end() && pointer.oid.size() == lfs_oid_size &&
                          pointer.oid.find_first_not_of("0123456789abcdef") == std::string::npos;
    return is_sound ? std::optional(pointer) : std::nullopt;
}

std::optional<LfsPointer> lfs_pointer_in(const Repository& repository, const ObjectId& blob) {
    return repository.blob_size(blob) > largest_lfs_pointer ? std::nullopt
                                                            : parse_lfs_pointer(repository.blob(blob));
}

bool uses_lfs(const Repository& repository, const std::vector<Entry>& entries) {
    return std::ranges::any_of(entries, [&](const Entry& entry) {
        return entry.is_regular() && entry.holds_attributes() &&
               contains(repository.blob(entry.id), "filter=lfs");
    });
}

std::vector<LfsPointer> lfs_pointers_in_history(const fs::path& mirror, const std::string& revisions,
                                                const Strings& options) {
    const Repository repository(mirror);
    Command command{.argv = {"git", "--git-dir=" + mirror.string(), "rev-list", "--objects",
                             "--no-object-names", "--filter=object:type=blob", "--filter-provided-objects",
                             fmt::format("--filter=blob:limit={}", largest_lfs_pointer + 1), "--stdin"},
                    .input = revisions,
                    .timeout = 1h,
                    .output_limit = gib};
    command.argv.insert(command.argv.end(), options.begin(), options.end());
    const Finished listed = run_command(command).value();
    if (!listed.succeeded()) {
        throw Error("cannot read history: " + one_line(listed.err), ErrorKind::damaged);
    }
    std::vector<LfsPointer> pointers;
    for (const std::string& blob : split(listed.out, '\n')) {
        if (auto pointer = blob.empty() ? std::nullopt : parse_lfs_pointer(repository.blob(blob))) {
            pointers.push_back(std::move(*pointer));
        }
    }
    return pointers;
}

LfsDraft::LfsDraft(const fs::path& mirror) : folder_(parent(mirror) / random_id(12)) {
    fs::create_directories(folder_);
}

LfsDraft::~LfsDraft() {
    (void)guarded([&] { remove_tree(folder_); });
}

bool LfsStore::has(const LfsPointer& pointer) const {
    std::error_code missing;
    return fs::file_size(path(pointer), missing) == pointer.size && !missing;
}

void LfsStore::keep(const fs::path& file, const LfsPointer& pointer) const {
    using enum fs::perms;
    // A transfer from a repository on this machine may have linked its file, whose mode is not ours to set.
    std::error_code not_ours;
    fs::permissions(file, owner_read | group_read | others_read, fs::perm_options::add, not_ours);
    if (fsync(open_regular(file)->get()) != 0) {
        throw system_failure("cannot store an LFS object");
    }
    fs::path folder = objects_;
    for (const fs::path& step : pointer.place().parent_path()) {
        folder /= step;
        if (fs::create_directory(folder)) {
            fs::permissions(folder, group_read | group_exec | others_read | others_exec,
                            fs::perm_options::add);
            sync_folder(folder.parent_path());
        }
    }
    fs::rename(file, path(pointer));
    sync_folder(folder);
}

LfsPointer lfs_pointer_for(const fs::path& file) {
    // With --zero, no sign is put before the sum of a file that has an odd name.
    const Finished summed = run_command({.argv = {"sha256sum", "--zero", "--", file}, .timeout = 1h}).value();
    if (!summed.succeeded()) {
        throw Error("cannot hash a file: " + one_line(summed.err));
    }
    return {summed.out.substr(0, lfs_oid_size), fs::file_size(file)};
}

void copy_content(const fs::path& source, const Fd& target, Bytes size) {
    const Fd from = open_regular(source, Links::refuse).value();
    for (ssize_t copied = 1; size > 0 && copied > 0; size -= static_cast<Bytes>(copied)) {
        copied = sendfile(target.get(), from.get(), nullptr, std::min(size, gib));
        if (copied < 0) {
            throw system_failure("cannot copy " + one_line(source.filename().string()));
        }
    }
}

} // namespace loops::git
