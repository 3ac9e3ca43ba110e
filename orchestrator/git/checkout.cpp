#include "git/checkout.h"

#include <fcntl.h>
#include <unistd.h>

namespace loops::git {
namespace {

void create_file(const fs::path& path, std::string_view content, FileMode mode) {
    const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       mode == FileMode::executable ? 0777 : 0666));
    if (!file || !write_all(file.get(), content)) {
        throw system_failure("cannot write " + path.string());
    }
}

std::string config_value(const std::string& text) {
    return '"' + replace_all(replace_all(one_line(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

} // namespace

void write_files(const Repository& repository, Index& index, const fs::path& folder) {
    const std::vector<Entry> entries = index.entries();
    // All folders come first, so that nothing is ever written through a link.
    fs::path latest;
    for (const Entry& entry : entries) {
        const fs::path path = folder / entry.path;
        fs::path needed = entry.mode == FileMode::gitlink ? path : path.parent_path();
        if (needed != latest) {
            fs::create_directories(needed);
            latest = std::move(needed);
        }
    }
    for (const Entry& entry : entries) {
        const fs::path path = folder / entry.path;
        if (entry.is_regular()) {
            create_file(path, index.for_workspace(entry.path, repository.blob(entry.id)), entry.mode);
        } else if (entry.mode == FileMode::link) {
            fs::create_symlink(repository.blob(entry.id), path);
        }
        struct stat status{};
        if (lstat(path.c_str(), &status) != 0 || !index.put(entry, status)) {
            throw Error("cannot check out " + one_line(entry.path));
        }
    }
}

void write_private_git(const fs::path& folder, const PrivateGit& git) {
    fs::create_directories(folder / "refs/heads");
    write_file(folder / "HEAD", "ref: refs/heads/" + git.branch + '\n');
    write_file(folder / "objects/info/alternates", git.objects.string() + '\n');
    write_file(folder / "config", "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
                                  "\tautocrlf = false\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"
                                  "[user]\n\tname = " +
                                      config_value(git.author.name) +
                                      "\n\temail = " + config_value(git.author.email) + '\n');
    std::string packed;
    for (const auto& [name, id] : git.references) {
        packed.append(id).append(" ").append(name).append("\n");
    }
    write_file(folder / "packed-refs", packed);
    fs::copy_file(git.index, folder / "index");
}

} // namespace loops::git
