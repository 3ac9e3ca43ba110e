#include "views/diffs.h"

#include "attempts/shell/live_diff.h"
#include "landing/job_mirror.h"
#include "upstream/remote.h"
#include "upstream/repair.h"

#include <fmt/core.h>

namespace loops::views {
namespace {

std::vector<git::Patch> patches_of(Store& store, const CardId& card) {
    const JobWork work = store.work(card.job);
    const Job& job = work.job;
    const fs::path mirror = store.home().mirror(job);
    std::vector<git::Patch> patches;
    if (const Task* task = work.task(card.task)) {
        for (const CommitId& commit : task->work.landed) {
            patches.push_back(git::patch_of_commit(mirror, commit));
        }
        patches.push_back(git::patch_of_commit(mirror, task->work.head));
    } else {
        patches.push_back(
            {mirror, job.branch.base, job.branch.tip.empty() ? job.branch.base : job.branch.tip});
    }
    std::erase_if(patches, [](const git::Patch& patch) { return patch.from == patch.to; });
    return patches;
}

std::vector<landing::ReviewedFile> files_of(const git::Patch& patch, const CommitId& base) {
    return landing::in_review_order(git::changes(patch.mirror, patch.from, patch.to),
                                    git::file_at(patch.mirror, base, ".gitattributes").value_or(""));
}

/// A restored backup lacks what the server has, and no daemon repairs a finished job's mirror.
void with_repair(Store& store, const Job& job, const std::function<void()>& read) {
    if (const auto first = guarded(read); first || first.error().kind() != ErrorKind::damaged) {
        first.value();
        return;
    }
    upstream::repair_mirror({store.home().mirror(job), store.lenient_config(), job, wall_time()}, {});
    read();
}

std::string folded_line(const landing::ReviewedFile& file) {
    const std::string path = one_line(file.change.path, 4 * kib);
    return fmt::format("diff --git a/{0} b/{0}\n", path) +
           (file.fold == landing::Fold::binary
                ? fmt::format("Binary files a/{0} and b/{0} differ\n", path)
                : fmt::format("Folded: {}, {}\n", name_of(file.fold), size_of_change(file)));
}

void read_patch(const git::Patch& patch, const CommitId& base, const DiffRequest& request,
                const git::Sink& sink) {
    std::vector<git::Change> shown;
    std::string folded;
    for (landing::ReviewedFile& file : files_of(patch, base)) {
        const bool folds =
            request.path.empty() ? file.fold != landing::Fold::none : file.fold == landing::Fold::binary;
        if (!request.path.empty() && file.change.path != request.path) {
            continue;
        }
        if (request.is_brief && folds) {
            folded += folded_line(file);
        } else {
            shown.push_back(std::move(file.change));
        }
    }
    patch.read_files(shown, sink);
    sink(folded);
}

/// A patch that came as text, with its files in the order for review.
std::string ordered_patch(std::string_view patch, const DiffRequest& request) {
    std::vector<git::Change> changes;
    std::map<std::string, std::string> texts;
    patch.remove_suffix(patch.ends_with('\n') ? 1 : 0);
    for (const std::string& line : split(patch, '\n')) {
        if (line.starts_with("diff --git ")) {
            const std::string path = contains(line, " b/") ? line.substr(line.rfind(" b/") + 3) : line;
            if (changes.empty() || changes.back().path != path) {
                changes.push_back({.path = path});
            }
        }
        if (!changes.empty()) {
            git::Change& change = changes.back();
            change.added += line.starts_with('+') && !line.starts_with("+++ ") ? 1 : 0;
            change.removed += line.starts_with('-') && !line.starts_with("--- ") ? 1 : 0;
            change.is_binary = change.is_binary || line.starts_with("Binary files ");
            texts[change.path] += line + '\n';
        }
    }
    std::string ordered;
    for (const landing::ReviewedFile& file : landing::in_review_order(std::move(changes), "")) {
        const std::string text = std::exchange(texts[file.change.path], "");
        if (request.path.empty()) {
            ordered += request.is_brief && file.fold != landing::Fold::none ? folded_line(file) : text;
        } else if (file.change.path == request.path) {
            ordered += text;
        }
    }
    return ordered;
}

std::optional<std::string> diff_of_running_agent(Store& store, const CardId& card) {
    for (const Attempt& attempt :
         card.task.empty() ? std::vector<Attempt>{} : store.board().open_attempts()) {
        if (attempt.task == card.task && attempt.kind == AttemptKind::agent &&
            attempt.state == AttemptState::running) {
            return attempts::live_diff(store.home(), attempt);
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<ChangedFile> changed_files(Store& store, std::string_view card) {
    const CardId found = store.find(card);
    const Job job = store.board().job(found.job).value();
    std::vector<ChangedFile> files;
    with_repair(store, job, [&] {
        files.clear();
        const Strings held =
            job.why.kind == HoldKind::protected_paths
                ? upstream::protected_changes(
                      {store.home().mirror(job), store.lenient_config(), job, wall_time()}, job.branch.tip)
                : Strings{};
        for (const git::Patch& patch : patches_of(store, found)) {
            for (landing::ReviewedFile& file : files_of(patch, job.branch.base)) {
                const bool holds_push = has(held, file.change.path) || has(held, file.change.old_path);
                files.push_back({std::move(file), patch.from, patch.to, holds_push});
            }
        }
    });
    return files;
}

bool read_diff(Store& store, std::string_view card, const DiffRequest& request, const git::Sink& sink) {
    const CardId found = store.find(card);
    if (const auto live = diff_of_running_agent(store, found)) {
        sink(ordered_patch(*live, request));
        return true;
    }
    if (!request.path.empty() &&
        std::ranges::none_of(changed_files(store, card),
                             [&](const ChangedFile& file) { return file.change.path == request.path; })) {
        throw Error(fmt::format("{} has not changed {}; `loops diff {} --stat` lists what it has", found.id(),
                                one_line(request.path), found.id()),
                    ErrorKind::not_found);
    }
    const Job job = store.board().job(found.job).value();
    Bytes given = 0; // A second reading passes over these.
    bool wants_more = true;
    with_repair(store, job, [&] {
        Bytes to_pass = given;
        for (const git::Patch& patch : patches_of(store, found)) {
            read_patch(patch, job.branch.base, request, [&](std::string_view piece) {
                const Bytes passed = std::min<Bytes>(to_pass, piece.size());
                to_pass -= passed;
                given += piece.size() - passed;
                return wants_more = wants_more && sink(piece.substr(passed));
            });
        }
    });
    return false;
}

Diff diff(Store& store, std::string_view card, const DiffRequest& request, Bytes size) {
    Diff found;
    found.is_live = read_diff(store, card, request, [&](std::string_view piece) {
        return found.patch.append(piece.substr(0, size - found.patch.size())).size() < size;
    });
    return found;
}

std::string file_of_diff(Store& store, std::string_view card, const CommitId& commit,
                         const std::string& path) {
    for (const git::Patch& patch : patches_of(store, store.find(card))) {
        if (auto content = one_of(commit, patch.from, patch.to) ? git::file_at(patch.mirror, commit, path)
                                                                : std::nullopt) {
            return std::move(*content);
        }
    }
    throw Error("the card's changes have no file " + one_line(path) + " at that commit",
                ErrorKind::not_found);
}

std::string size_of_change(const landing::ReviewedFile& file) {
    return file.fold == landing::Fold::binary
               ? "binary"
               : fmt::format("+{} -{}", file.change.added, file.change.removed);
}

} // namespace loops::views
