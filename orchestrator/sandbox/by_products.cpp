#include "sandbox/by_products.h"

#include "base/ids.h"
#include "sandbox/ignored_files.h"
#include "sandbox/tree.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>
#include <thread>

namespace loops::sandbox {
namespace {

constexpr const char* by_products_file = "by-products";
constexpr std::string_view copy_prefix = "own-";

/// A file, with the way to what the agent means it to hold.
struct Noted {
    std::string stamp; // "" if there is no such file.
    Original original;
    std::string digest; // Of a by-product's content; "" if none was taken.
};

/// Stands for the digest of a file that a server goes on writing, such as its log.
constexpr std::string_view any_content = "*";
constexpr Bytes largest_digested = 4 * mib;
constexpr Bytes most_digested = 64 * mib;

using NotedFiles = std::map<std::string, Noted>;

struct ByProductRecord {
    NotedFiles made;                  // By the commands that have ended.
    std::optional<NotedFiles> before; // The whole workspace, while a command runs.
};

Stamps present_stamps(const fs::path& workspace) {
    Stamps stamps;
    const std::size_t prefix = workspace.string().size() + 1;
    walk_tree(workspace, [&](std::string_view path, const struct stat& status) {
        if (!S_ISDIR(status.st_mode) && path.size() > prefix && !path.substr(prefix).starts_with(".git/")) {
            stamps[std::string(path.substr(prefix))] =
                fmt::format("{:o} {} {}.{}", status.st_mode & (S_IFMT | S_IXUSR), status.st_size,
                            status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
        }
    });
    return stamps;
}

/// Each file is four fields that end in NUL. An entry with no path begins `before`.
void write_record(const fs::path& run, const ByProductRecord& record) {
    std::string text;
    const auto add = [&](const NotedFiles& files) {
        for (const auto& [path, noted] : files) {
            text += fmt::format("{1}{0}{2}{0}{3}{4}{0}{5}{0}", '\0', path, noted.stamp,
                                static_cast<int>(noted.original.kind),
                                noted.original.copy.filename().string(), noted.digest);
        }
    };
    add(record.made);
    if (record.before) {
        add({{"", Noted{}}});
        add(*record.before);
    }
    write_file(run / by_products_file, text, Durability::synced);
}

ByProductRecord read_record(const fs::path& run) {
    const auto text = read_file(run / by_products_file, 128 * mib, Links::refuse);
    ByProductRecord record;
    if (!text || std::ranges::count(*text, '\0') > 4'000'000) {
        return record;
    }
    const Strings fields = split(*text, '\0');
    for (std::size_t at = 0; at + 3 < fields.size(); at += 4) {
        const std::string& code = fields[at + 2];
        if (fields[at].empty()) {
            record.before.emplace();
        } else if (!code.empty() && code[0] >= '0' && code[0] <= '3' && !contains(code, "/")) {
            (record.before ? *record.before : record.made)[fields[at]] = {
                fields[at + 1],
                {static_cast<Original::Kind>(code[0] - '0'), run / code.substr(1)},
                fields[at + 3]};
        }
    }
    return record;
}

/// "" for a link or a large file.
std::string digest_of(const fs::path& file) {
    const auto content = read_file(file, largest_digested, Links::refuse);
    return content ? stable_hash(*content) : "";
}

/// The files that some process has open.
std::set<fs::path> open_files() {
    std::set<fs::path> files;
    std::error_code gone;
    for (const fs::path& process : fs::directory_iterator("/proc", gone)) {
        for (fs::directory_iterator next(process / "fd", gone); next != fs::directory_iterator();
             next.increment(gone)) {
            files.insert(fs::read_symlink(*next, gone));
        }
    }
    return files;
}

/// Lets a by-product be known again after `git stash` has written it anew, or a server has added to it.
void add_digests(NotedFiles& made, const fs::path& workspace) {
    const std::set<fs::path> opened = made.empty() ? std::set<fs::path>() : open_files();
    IgnoredFiles ignored(workspace);
    Bytes digested = 0;
    for (auto& [path, noted] : made) {
        if (noted.original.kind == Original::Kind::absent && opened.contains(workspace / path)) {
            noted.digest = any_content;
        } else if (std::error_code no_size;
                   noted.digest != any_content && digested < most_digested && !ignored.has(path)) {
            noted.digest = digest_of(workspace / path);
            digested += noted.digest.empty() ? 0 : fs::file_size(workspace / path, no_size);
        }
    }
}

/// The by-products that stand in a workspace with these stamps, with those of a command under way.
NotedFiles standing(ByProductRecord record, const fs::path& workspace, const Stamps& now) {
    const auto stamp_now = [&](const std::string& path) { return now.contains(path) ? now.at(path) : ""; };
    NotedFiles& made = record.made;
    if (record.before) {
        for (const auto& [path, stamp] : now) {
            record.before->try_emplace(path, Noted{"", {Original::Kind::absent}});
        }
        for (const auto& [path, was] : *record.before) {
            if (was.stamp != stamp_now(path)) {
                // A file that was a by-product already keeps its first original.
                made.try_emplace(path, was).first->second.stamp = stamp_now(path);
            }
        }
    }
    // With no copy to go back to, the file is taken as it is: the agent's change in it must not be lost.
    std::erase_if(made, [&](const auto& entry) {
        const auto& [path, noted] = entry;
        const bool is_as_made =
            noted.stamp == stamp_now(path) || noted.digest == any_content ||
            (!noted.digest.empty() && now.contains(path) && noted.digest == digest_of(workspace / path));
        return !is_as_made || noted.original.kind == Original::Kind::unknown;
    });
    return std::move(made);
}

Original copy_of(const fs::path& file, const fs::path& run) {
    const fs::path copy = run / (std::string(copy_prefix) + random_id(12));
    std::error_code failed;
    fs::copy(file, copy, fs::copy_options::copy_symlinks, failed);
    return {failed ? Original::Kind::unknown : Original::Kind::copied, copy};
}

} // namespace

Stamps stamps_of(const fs::path& workspace) {
    Stamps stamps = present_stamps(workspace);
    // File times move with the kernel's tick, which is 10 ms at the most.
    std::this_thread::sleep_for(11ms);
    return stamps;
}

void begin_by_products(const fs::path& run, const fs::path& workspace, const Stamps& stamps,
                       const OwnFiles& own) {
    ByProductRecord record{standing(read_record(run), workspace, stamps), NotedFiles{}};
    for (const auto& [path, stamp] : stamps) {
        Noted& noted = (*record.before)[path] = {stamp};
        if (const auto changed = own.find(path); changed != own.end() && !record.made.contains(path)) {
            noted.original =
                changed->second ? copy_of(workspace / path, run) : Original{Original::Kind::unknown};
        }
    }
    write_record(run, record);
}

void end_by_products(const fs::path& run, const fs::path& workspace) {
    const ByProductRecord begun = read_record(run);
    ByProductRecord ended{standing(begun, workspace, stamps_of(workspace))};
    add_digests(ended.made, workspace);
    write_record(run, ended);
    for (const auto& [path, noted] : begun.before.value_or(NotedFiles{})) {
        if (noted.original.kind == Original::Kind::copied && !ended.made.contains(path)) {
            fs::remove(noted.original.copy);
        }
    }
}

bool records_by_products(std::string_view name) {
    return name == by_products_file || name.starts_with(copy_prefix);
}

std::map<std::string, Original> read_by_products(const fs::path& run, const fs::path& workspace) {
    std::map<std::string, Original> originals;
    if (fs::exists(fs::symlink_status(run / by_products_file))) {
        for (const auto& [path, noted] : standing(read_record(run), workspace, present_stamps(workspace))) {
            originals.emplace(path, noted.original);
        }
    }
    return originals;
}

} // namespace loops::sandbox
