#include "attempts/handover.h"

#include "base/json.h"
#include "base/patterns.h"
#include "formats/spec_file.h"
#include "git/changes.h"
#include "git/lfs.h"

#include <numeric>

namespace loops::attempts {
namespace {

constexpr std::size_t most_notes = 20;
constexpr Bytes note_size = 4 * kib;
constexpr std::size_t most_artifacts = 200;
constexpr Bytes artifacts_size = 32 * mib; // In all, because they pass through memory.

/// For a file under Git LFS, its content. One that is too large to hand over stays a pointer.
std::optional<std::string> artifact_at(const fs::path& mirror, const CommitId& commit,
                                       const std::string& path) {
    auto stored = git::file_at(mirror, commit, path);
    if (const auto pointer = stored ? git::parse_lfs_pointer(*stored) : std::nullopt) {
        return read_file(git::LfsStore(mirror).path(*pointer), artifacts_size).value_or(*stored);
    }
    return stored;
}

void add_artifacts(const Assignment& assignment, const Task& task, const CommitId& commit,
                   std::map<std::string, std::string>& found) {
    if (task.lands || task.artifacts.empty() || commit.empty()) {
        return;
    }
    const fs::path mirror = assignment.home.mirror(assignment.job);
    for (const git::Change& change : git::changes(mirror, git::first_parent(mirror, commit), commit)) {
        const auto names_it = [&](const std::string& artifact) { return covers(artifact, change.path); };
        if (found.size() < most_artifacts && std::ranges::any_of(task.artifacts, names_it)) {
            const auto add_size = [](Bytes sum, const auto& entry) { return sum + entry.second.size(); };
            if (auto content = artifact_at(mirror, commit, change.path);
                content && std::accumulate(found.begin(), found.end(), Bytes{content->size()}, add_size) <=
                               artifacts_size) {
                found[change.path] = std::move(*content);
            }
        }
    }
}

} // namespace

void deliver_comments(const Assignment& assignment) {
    Json messages = Json::array();
    for (const Comment& comment : assignment.board.comments(assignment.job.id, assignment.task.id)) {
        if (comment.serial > assignment.attempt.heard) {
            messages.push_back({{"id", comment.serial},
                                {"author", comment.author},
                                {"body", comment.body},
                                {"at", iso_time(comment.at)}});
        }
    }
    const fs::path file = assignment.sandbox.folder.task() / "messages.json";
    if (const std::string text = json_text(messages);
        assignment.is_agent() && !messages.empty() && read_tail(file, text.size() + 1) != text) {
        write_file(file, text);
        // The sandbox's user need not be in the daemon's group.
        fs::permissions(file, fs::perms::others_read, fs::perm_options::add | fs::perm_options::nofollow);
    }
}

Strings read_notes(const Assignment& assignment) {
    const auto file = open_regular(assignment.sandbox.folder.out() / "notes", Links::refuse);
    if (!file || !assignment.is_agent()) {
        return {};
    }
    const std::string text = read_up_to(file->get(), most_notes * note_size);
    // A line with no end may still be being written.
    Strings notes = split(std::string_view(text).substr(0, text.rfind('\n') + 1), '\n');
    std::erase_if(notes, [](const std::string& note) { return trim(note).empty(); });
    notes.resize(std::min(notes.size(), most_notes));
    std::ranges::transform(notes, notes.begin(),
                           [](const std::string& note) { return one_line(note, note_size); });
    return notes;
}

std::map<std::string, std::string> handed_artifacts(const Assignment& assignment) {
    std::map<std::string, std::string> found;
    if (assignment.job.mode != Mode::loop) {
        return found;
    }
    std::vector<Task> tasks = assignment.board.tasks(assignment.job.id);
    std::ranges::stable_sort(tasks, {}, &Task::changed_at);
    for (const Task& task : tasks) {
        add_artifacts(assignment, task, task.state() == TaskState::done ? task.work.head : "", found);
    }
    return found;
}

void write_artifact(const fs::path& folder, const fs::path& path, std::string_view content) {
    // An earlier run may have had a file where this one has a folder, or the other way round.
    fs::path place = folder;
    for (const fs::path& part : path) {
        place /= part;
        if (fs::exists(place) && fs::is_directory(place) == (place == folder / path)) {
            remove_tree(place);
        }
    }
    write_file(place, content, Durability::synced);
}

void collect_artifacts(const Assignment& assignment, policy::Evidence& evidence) {
    std::map<std::string, std::string> found;
    add_artifacts(assignment, assignment.task, evidence.stored, found);
    for (const auto& [path, content] : found) {
        write_artifact(assignment.home.results(assignment.job.id) / "artifacts", path, content);
    }
    if (assignment.task.lead && !assignment.task.lands && !assignment.task.artifacts.empty()) {
        // Only its tasks are read: a model does not choose the repository, the checks or the limits.
        evidence.plan = formats::parse_plan(found[assignment.task.artifacts.back()]);
    }
}

} // namespace loops::attempts
