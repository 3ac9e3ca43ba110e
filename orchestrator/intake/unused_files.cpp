#include "intake/unused_files.h"

#include "base/ids.h"
#include "base/secrets.h"
#include "intake/claim.h"
#include "intake/queue.h"

#include <fmt/core.h>

namespace loops::intake {
namespace {

constexpr std::size_t most_unused = 50;

/// The name under which an archived spec was dropped. A second one of that name is NAME.ID.ENDING.
std::string dropped_name(const fs::path& archived) {
    const fs::path stem = archived.stem();
    const std::string plain = stem.stem().string() + archived.extension().string();
    const bool has_id = stem.extension().string().size() == random_id().size() + 1 &&
                        fs::exists(fs::symlink_status(archived.parent_path() / plain));
    return has_id ? plain : archived.filename().string();
}

std::string removal_of(const fs::path& file) {
    return (fs::is_directory(fs::symlink_status(file)) ? "rm -r " : "rm ") + shell_word(file.string());
}

UnusedFile unused(const Home& home, const fs::path& file, bool is_rejected, const std::string& words) {
    const std::string path = one_line(masked(file.lexically_relative(home.root)), 300);
    return {path,
            is_rejected,
            {path + ' ' + words, is_rejected ? masked(printable(removal_of(file))) : ""},
            moved_at(file)};
}

void add_rejected(const Home& home, std::vector<UnusedFile>& found) {
    std::error_code missing;
    std::vector<fs::path> rejected(fs::directory_iterator(home.queue() / "rejected", missing), {});
    std::erase_if(rejected, [](const fs::path& file) { return !is_spec_name(file.filename()); });
    if (rejected.empty()) {
        return;
    }
    std::vector<fs::path> archived(fs::directory_iterator(home.queue() / "accepted", missing), {});
    archived.insert(archived.end(), rejected.begin(), rejected.end());
    std::map<std::string, Time> latest;
    for (const fs::path& file : archived) {
        Time& time = latest[dropped_name(file)];
        time = std::max(time, moved_at(file));
    }
    for (const fs::path& file : rejected) {
        if (moved_at(file) >= latest[dropped_name(file)]) {
            const auto reason = read_file(reason_file(file), mib, Links::refuse);
            const std::string cause = one_line(masked(reason ? *reason : "its reason is gone"), 400);
            const std::string sentence = cause.ends_with('.') || cause.ends_with('?') ? cause : cause + '.';
            found.push_back(
                unused(home, file, true,
                       "made no job: " + sentence + " Mend it and move it back to queue/, or remove it."));
        }
    }
}

} // namespace

std::vector<UnusedFile> unused_files(const Home& home, Time now) {
    std::vector<UnusedFile> found;
    add_rejected(home, found);
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(home.queue(), missing)) {
        const std::string name = file.filename();
        // A writer may give a file its proper name only once it is whole.
        const bool is_new = std::chrono::abs(now - moved_at(file)) < time_to_finish_writing;
        if (name.starts_with('#') && !name.ends_with('#') && !is_new) {
            found.push_back(unused(home, file, false,
                                   "is passed over, because a name that begins with # marks a draft. Rename "
                                   "it, or move it out of queue/."));
        } else if (!is_spec_name(name) && !is_scratch_name(name) && !one_of(name, "accepted", "rejected") &&
                   !is_new) {
            found.push_back(unused(home, file, false,
                                   "is passed over: a spec is a file whose name ends in .json, .yaml, .yml "
                                   "or .md. Save it as one, or move it out of queue/."));
        }
    }
    std::ranges::sort(found, std::greater{},
                      [](const UnusedFile& file) { return std::tie(file.since, file.path); });
    found.resize(std::min(found.size(), most_unused));
    return found;
}

} // namespace loops::intake
