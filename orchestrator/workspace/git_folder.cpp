#include "workspace/git_folder.h"

namespace loops::workspace {
namespace {

bool is_own_file(const fs::path& root, const fs::path& path) {
    std::error_code unreadable;
    return is_own_folder(root, path.parent_path()) &&
           fs::is_regular_file(fs::symlink_status(root / path, unreadable));
}

/// What follows `lead` in `text`, or "".
std::string after_lead(std::string_view lead, std::string_view text) {
    return std::string(text.starts_with(lead) ? trim(text.substr(lead.size())) : "");
}

} // namespace

bool is_own_folder(const fs::path& root, const fs::path& path) {
    fs::path folder = root;
    std::error_code unreadable;
    return path.is_relative() && std::ranges::all_of(path, [&](const fs::path& step) {
               return step != ".." && !step.empty() &&
                      fs::is_directory(fs::symlink_status(folder /= step, unreadable));
           });
}

git::Submodules gitmodules_in(const fs::path& folder) {
    return git::parse_gitmodules(read_file(folder / ".gitmodules", mib, Links::refuse).value_or(""));
}

GitFolder::GitFolder(fs::path workspace, const std::string& path)
    : workspace_(std::move(workspace)), folder_(fs::path(path) / ".git") {
    if (!path.empty() && is_own_file(workspace_, folder_)) {
        const std::string text = read_file(workspace_ / folder_, 8 * kib, Links::refuse).value_or("");
        if (const std::string named = after_lead("gitdir:", text); !named.empty()) {
            folder_ = (fs::path(path) / named).lexically_normal();
        }
    }
}

bool GitFolder::has(const fs::path& file) const {
    // The system would end a name at a NUL, and so see a ".." where this code sees none.
    return (folder_ / file).native().find('\0') == std::string::npos &&
           is_own_file(workspace_, folder_ / file);
}

Result<std::string> GitFolder::read(const fs::path& file, Bytes limit) const {
    return has(file) ? read_file(workspace_ / folder_ / file, limit, Links::refuse) : Error("it is missing");
}

CommitId GitFolder::head() const {
    constexpr std::size_t id_size = 40;
    std::string text = read("HEAD", 4 * kib).value_or("");
    if (const std::string name = after_lead("ref:", text); has(name)) {
        text = read(name, kib).value_or("");
    } else if (!name.empty()) {
        const std::string packed = read("packed-refs", 64 * mib).value_or("");
        const auto end = packed.find(' ' + name + '\n');
        text = end == std::string::npos || end < id_size ? "" : packed.substr(end - id_size, id_size);
    }
    const std::string id(trim(text));
    const bool is_id = id.size() == id_size && id.find_first_not_of("0123456789abcdef") == std::string::npos;
    return CommitId(is_id ? id : "");
}

} // namespace loops::workspace
