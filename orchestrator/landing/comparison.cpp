#include "landing/comparison.h"

#include "checks/hidden_tests.h"
#include "checks/inline_tests.h"
#include "checks/test_text.h"
#include "landing/file_kinds.h"
#include "landing/test_data.h"

namespace loops::landing {

using checks::FileKind;

Comparison::Comparison(const git::Repository& repository, TreeId before, TreeId after,
                       const JobOptions& options, Check check)
    : repository_(repository), before_(std::move(before)), after_(std::move(after)),
      files_(check_files(repository, before_, options, check)) {
    const Strings paths = repository.changed_paths(before_, after_);
    const std::set<std::string> data = test_data_among(paths, repository, before_, after_, files_, check);
    const auto kinds = kinds_by_content(paths, repository, before_, after_, files_);
    for (const std::string& path : paths) {
        const FileKind by_name = files_.kind_of(path);
        const FileKind by_use = data.contains(path) ? FileKind::test : by_name;
        Edit edit{path, kinds.contains(path) ? kinds.at(path) : by_use, repository.entry(before_, path),
                  repository.entry(after_, path)};
        edit.is_code = edit.kind == FileKind::code && !checks::is_prose(path);
        edit.is_doubtful = files_.reach().doubtful.contains(path) ||
                           (by_name == FileKind::code && edit.kind == FileKind::test && edit.before &&
                            edit.after && !checks::is_prose(path));
        edits_.push_back(std::move(edit));
    }
    for (Edit& edit : edits_) {
        if (edit.kind != FileKind::code) {
            read_check_file(edit);
        }
    }
    if (files_.reach().runs_code) {
        read_inline_tests();
        std::ranges::for_each(edits_, [&](Edit& edit) { read_own_assertions(edit); });
    }
    follow_moved_folders();
}

void Comparison::read_own_assertions(Edit& edit) const {
    if (edit.kind != FileKind::code || !edit.before || !edit.after || !checks::is_source(edit.path) ||
        checks::extension_of(edit.path) == "rs") {
        return;
    }
    const std::string after = edit.mixed.value_or(text_of(repository_, edit.after));
    if (std::string restored = checks::with_old_assertions(text_of(repository_, edit.before), after);
        restored != after && !after.empty()) {
        edit.mixed = std::move(restored);
        edit.is_check = edit.alters = true;
    }
}

/// Old tests can only run where their code now is.
void Comparison::follow_moved_folders() {
    std::multimap<std::string_view, const Edit*> added;
    for (const Edit& edit : edits_) {
        if (!edit.before && edit.kind == FileKind::code && checks::is_source(edit.path)) {
            added.emplace(checks::file_name(edit.path), &edit);
        }
    }
    std::map<std::string, std::string> moves;
    for (const Edit& edit : edits_) {
        const std::string_view name = checks::file_name(edit.path);
        const std::string folder(checks::folder_name(edit.path));
        if (!edit.after && edit.kind == FileKind::code && !folder.empty() && added.count(name) == 1) {
            moves.emplace(folder, checks::folder_name(added.find(name)->second->path));
        }
    }
    for (Edit& edit : edits_) {
        if (edit.after || edit.kind == FileKind::code) {
            continue;
        }
        for (const auto& [from, to] : moves) {
            const std::string path = edit.path.starts_with(from) ? to + edit.path.substr(from.size()) : "";
            if (!path.empty() && repository_.entry(after_, path) && !repository_.entry(before_, path)) {
                edit.moved_to = path;
            }
        }
    }
}

checks::BuildNeeds Comparison::build_needs(std::string_view folder) const {
    checks::BuildNeeds needs{.goals = files_.reach().goals};
    needs.is_new_macro = [this](std::string_view name) { return is_new_macro(name); };
    for (const Edit& edit : edits_) {
        if (edit.kind == FileKind::code && !edit.after && checks::is_source(edit.path)) {
            needs.removed.emplace(checks::file_name(edit.path));
        } else if (edit.kind == FileKind::code && !edit.before && edit.path.starts_with(folder)) {
            needs.added.insert(edit.path.substr(folder.size()));
        }
        if (edit.kind == FileKind::test && !edit.before) {
            needs.tests.emplace(checks::stem_of(edit.path));
        } else if (edit.kind == FileKind::code && !(edit.before && edit.after) &&
                   checks::is_source(edit.path)) {
            needs.code.emplace(checks::stem_of(edit.path));
        } else if (edit.kind == FileKind::build && !(edit.before && edit.after) && builds_new_code(edit)) {
            needs.code.emplace(checks::file_name(edit.path.substr(0, edit.path.rfind('/'))));
        } else if (edit.kind == FileKind::code && edit.after && edit.path.starts_with(folder)) {
            needs.edited.insert(edit.path.substr(folder.size()));
        }
    }
    return needs;
}

/// Whether the new code uses this name, and no old file does. Defining it can then change nothing else.
bool Comparison::is_new_macro(std::string_view name) const {
    const auto has_it = [&](const std::optional<git::Entry>& entry) {
        return entry && checks::is_source(entry->path) && contains(text_of(repository_, entry), name);
    };
    return !one_of(name, "NDEBUG", "assert", "main", "abort", "exit") &&
           std::ranges::any_of(
               edits_, [&](const Edit& edit) { return edit.kind == FileKind::code && has_it(edit.after); }) &&
           std::ranges::none_of(files_of(repository_, before_), has_it);
}

/// A build file that comes or goes with a folder of code. Beside old code, it could take another's place.
bool Comparison::builds_new_code(const Edit& edit) const {
    const std::string_view folder = checks::folder_name(edit.path);
    const TreeId& other = edit.before ? after_ : before_;
    const auto is_beside_it = [&](const char* name) {
        return repository_.entry(other, std::string(folder) + name).has_value();
    };
    return !folder.empty() && !checks::is_test_path(edit.path) &&
           std::ranges::none_of(std::array{"Makefile", "makefile", "GNUmakefile"}, is_beside_it);
}

/// Nothing is called proven because a new test needs a new helper or new data.
bool Comparison::is_likely_product(const Edit& edit) const {
    return files_.reach().doubtful.contains(edit.path) && !files_.reach().helpers.contains(edit.path);
}

void Comparison::read_check_file(Edit& edit) const {
    const std::string before = text_of(repository_, edit.before);
    const std::string after = text_of(repository_, edit.after);
    const bool is_script = files_.reach().scripts.contains(edit.path);
    edit.is_code = is_likely_product(edit);
    if (edit.kind == FileKind::build && !(edit.before && edit.after) && !is_script && builds_new_code(edit)) {
        edit.is_code = true;
        return;
    }
    const bool is_text = !before.empty() && !after.empty() && edit.before->mode == edit.after->mode;
    if (is_text && (edit.kind == FileKind::build || is_script)) {
        edit.mixed =
            checks::with_old_harness(edit.path, before, after, build_needs(checks::folder_name(edit.path)));
        edit.is_code = edit.is_code || edit.mixed != before;
    }
    edit.is_check = edit.mixed != after;
    edit.alters = edit.is_check && edit.before &&
                  (!edit.after || (is_text ? !checks::only_adds_lines(edit.mixed.value_or(before), after)
                                           : edit.before->id != git::hash_blob("")));
}

void Comparison::read_inline_tests() {
    std::vector<Edit*> holders;
    std::vector<checks::Versions> versions;
    for (Edit& edit : edits_) {
        if (edit.kind == FileKind::code && checks::may_hold_tests(edit.path)) {
            holders.push_back(&edit);
            versions.push_back(
                {edit.path, text_of(repository_, edit.before), text_of(repository_, edit.after)});
        }
    }
    const Strings restored = checks::with_old_tests(versions);
    for (std::size_t i = 0; i < holders.size(); ++i) {
        Edit& edit = *holders[i];
        const auto& [path, before, after] = versions[i];
        if (!after.empty() && restored[i] != after) {
            edit.mixed = restored[i];
            edit.is_check = true;
            edit.is_code = checks::bare_code(path, before) != checks::bare_code(path, after);
            edit.alters = !checks::only_adds_lines(restored[i], after);
        } else if (!after.empty() && !before.empty() && checks::with_new_tests(versions[i]) != before) {
            edit.is_code = checks::bare_code(path, before) != checks::bare_code(path, after);
        }
    }
}

} // namespace loops::landing
