#include "workspace/capture.h"

#include "base/secrets.h"
#include "workspace/exclusions.h"
#include "workspace/file_identity.h"
#include "workspace/lfs_capture.h"
#include "workspace/workspace_files.h"

namespace loops::workspace {
namespace {

constexpr std::size_t most_listed = 50;

/// The `filter` attributes of the job's tip, which hold even if the agent has edited them away.
class TipFilters {
public:
    explicit TipFilters(const CaptureRules& rules)
        : tip_(rules.tip), repository_(rules.mirror), index_(repository_) {}

    std::string filter_of(const std::string& path) {
        for (std::size_t start = 0;; start = path.find('/', start) + 1) {
            const std::string file = path.substr(0, start) + ".gitattributes";
            if (const auto entry =
                    looked_up_.insert(file).second ? repository_.entry(tip_, file) : std::nullopt) {
                (void)index_.put(*entry);
            }
            if (path.find('/', start) == std::string::npos) {
                return index_.attribute(path, "filter");
            }
        }
    }

private:
    const TreeId& tip_;
    git::Repository repository_;
    git::Index index_;
    std::set<std::string> looked_up_;
};

class Capturer {
public:
    Capturer(const git::Repository& repository, git::Index& index, const fs::path& root,
             const CaptureRules& rules)
        : repository_(repository), index_(index), root_(root), rules_(rules), tracked_(index.entries()),
          staged_(GitFolder(root, "")), tip_filters_(rules), lfs_(repository, rules) {}

    Capture take() {
        WorkspaceFiles found = find_files(repository_, root_, rules_, staged_, tracked_);
        if (!staged_.fault().empty()) {
            leave_out(
                ".git/index",
                "what was staged with `git add -f`, `git rm --cached` or `--chmod` is unknown, because " +
                    staged_.fault());
        }
        for (const auto& [path, reason] : found.left_out) {
            leave_out(path, reason);
        }
        for (const std::string& path : tracked_.not_kept()) {
            index_.remove(path);
        }
        // The attributes that the agent wrote apply to the files that it wrote with them.
        std::ranges::stable_partition(
            found.files, [](const FoundFile& file) { return git::Entry{file.path}.holds_attributes(); });
        for (const FoundFile& file : found.files) {
            take_file(file);
        }
        std::ranges::for_each(rules_.submodules, [&](const git::Entry& entry) { put(entry); });
        if (unlisted_ > 0) {
            capture_.left_out.push_back({"…", "and " + std::to_string(unlisted_) + " more"});
        }
        return std::move(capture_);
    }

private:
    void take_file(const FoundFile& file) {
        const git::Entry* before = file.before;
        const bool is_as_before = before != nullptr && !was_restaged(file) &&
                                  is_untouched(*before, file.status, rules_.untouched_until);
        const auto id = is_as_before ? before->id : store(file);
        if (!id) {
            leave_out(file.path, id.error().message());
        } else if (before == nullptr || before->id != *id || before->mode != mode_of(file)) {
            put({file.path, mode_of(file), *id});
        } else if (staged_.lacks(file.path) && !staged_.was_reset()) {
            index_.remove(file.path); // The agent ran `git rm --cached` on it.
        }
    }

    void put(const git::Entry& entry) {
        if (index_.put(entry)) {
            capture_.written.push_back(entry.path);
        } else {
            leave_out(entry.path, "git refuses this name");
        }
    }

    [[nodiscard]] bool was_restaged(const FoundFile& file) const {
        const git::IndexedFile* indexed = staged_.at(file.path);
        return file.before != nullptr && indexed != nullptr && indexed->entry.id != file.before->id;
    }

    /// `git update-index --chmod` changes the mode in the index alone. An entry that `git reset` put there
    /// has no inode.
    [[nodiscard]] git::FileMode mode_of(const FoundFile& file) const {
        if (S_ISLNK(file.status.st_mode)) {
            return git::FileMode::link;
        }
        const git::IndexedFile* indexed = staged_.at(file.path);
        if (indexed != nullptr && indexed->entry.is_regular() &&
            (indexed->entry.inode != 0 || !staged_.was_reset()) &&
            indexed->entry.mode != (file.before != nullptr ? file.before->mode : git::FileMode::plain)) {
            return indexed->entry.mode;
        }
        return (file.status.st_mode & S_IXUSR) != 0 ? git::FileMode::executable : git::FileMode::plain;
    }

    /// The file's blob, or why it stays out. Throws when the mirror fails.
    Result<git::ObjectId> store(const FoundFile& file) {
        const bool is_link = S_ISLNK(file.status.st_mode);
        if (const auto secret = file.before == nullptr ? secret_in(file.path) : std::nullopt) {
            return Error("its name holds " + *secret);
        }
        if (is_link && lower(fs::path(file.path).filename().string()) == ".gitmodules") {
            return Error("git refuses a link of this name");
        }
        if (!is_link && !make_readable(file.source, file.status)) {
            return Error("cannot be read");
        }
        // Content that was checked out is not excluded, or moving a large file would delete it.
        const git::Entry* known = is_link ? nullptr : tracked_.entry_like(file.source, file.status);
        if (known != nullptr && file.before != nullptr && file.before->id == known->id &&
            !was_restaged(file)) {
            return known->id;
        }
        const std::string filter = is_link ? "" : filter_of(file.path);
        const bool huge = !is_link && std::cmp_greater(file.status.st_size, rules_.max_file_size);
        if (known != nullptr && (huge || !filter.empty()) &&
            (filter.empty() || tip_filters_.filter_of(known->path) == filter)) {
            return known->id;
        }
        if (rules_.has_crossed_reboot && !is_link && known == nullptr && looks_cut_short(file.source)) {
            return Error("looks cut short, as a power cut leaves a file, and the machine was restarted");
        }
        if (filter == "lfs" && file.status.st_size > 0) {
            return lfs_.store(file);
        }
        if (huge) {
            return Error(size_text(file.status.st_size) + " is over the limit of " +
                         size_text(rules_.max_file_size) + " (git.max_file_size)");
        }
        const auto turn = git::turn_for_large_file(std::cmp_greater(file.status.st_size, git::large_file));
        const auto content = is_link ? fs::read_symlink(file.source).string() : content_of(file, filter);
        if (!content) {
            return content.error();
        }
        // The tip's version is read only for the rare file that looks suspect.
        if (known == nullptr && content_exclusion(*content, "", rules_.secrets)) {
            if (const auto why = content_exclusion(
                    *content, repository_.file(rules_.tip, file.path).value_or(""), rules_.secrets)) {
                return Error(*why);
            }
        }
        return repository_.write_blob(*content);
    }

    /// A filter of the tip may hide the content, so it holds whatever the agent wrote. LFS hides nothing.
    std::string filter_of(const std::string& path) {
        std::string filter = tip_filters_.filter_of(path);
        return one_of(filter, "", "lfs") ? index_.attribute(path, "filter") : filter;
    }

    /// The content of a regular file, as git would store it.
    Result<std::string> content_of(const FoundFile& file, const std::string& filter) {
        std::string raw = read_file(file.source, rules_.max_file_size, Links::refuse).value();
        if (raw.empty() && !rules_.empty_files.contains(file.path)) {
            return Error("is empty, as a power cut leaves a file, and its sandbox was cut off");
        }
        if (!filter.empty()) {
            const auto why = filter_exclusion(filter, raw);
            return why ? Result<std::string>(Error(*why)) : std::move(raw);
        }
        if (was_restaged(file) && contains(raw, "\r")) {
            // `text=auto` spares a file that was stored with CRLF, until `git add --renormalize`.
            index_.remove(file.path);
            auto normal = index_.for_mirror(file.path, raw);
            (void)index_.put(*file.before);
            if (normal && git::hash_blob(*normal) == staged_.at(file.path)->entry.id) {
                return normal;
            }
        }
        return index_.for_mirror(file.path, std::move(raw));
    }

    void leave_out(const std::string& path, const std::string& why) {
        if (capture_.left_out.size() < most_listed) {
            capture_.left_out.push_back({one_line(masked(path)), why});
        } else {
            ++unlisted_;
        }
    }

    const git::Repository& repository_;
    git::Index& index_;
    const fs::path& root_;
    const CaptureRules& rules_;
    TrackedFiles tracked_;
    Staged staged_;
    TipFilters tip_filters_;
    LfsCapture lfs_;
    Capture capture_;
    std::size_t unlisted_ = 0;
};

} // namespace

Capture capture_files(const git::Repository& repository, git::Index& index, const fs::path& folder,
                      const CaptureRules& rules) {
    return Capturer(repository, index, folder, rules).take();
}

} // namespace loops::workspace
