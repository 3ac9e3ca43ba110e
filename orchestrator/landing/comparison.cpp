#include "landing/comparison.h"

#include "checks/inline_tests.h"
#include "checks/test_text.h"
#include "landing/test_data.h"

namespace loops::landing {

using checks::FileKind;

Comparison::Comparison(const git::Repository& repository, TreeId before, TreeId after,
                       const JobOptions& options, Check check)
    : repository_(repository), before_(std::move(before)), after_(std::move(after)),
      files_(check_files(repository, before_, options, check)) {
    const Strings paths = repository.changed_paths(before_, after_);
    const std::set<std::string> data = test_data_among(paths, repository, before_, after_, files_, check);
    for (const std::string& path : paths) {
        Edit edit{path, data.contains(path) ? FileKind::test : files_.kind_of(path),
                  repository.entry(before_, path), repository.entry(after_, path)};
        if (checks::extension_of(path) == "rs" &&
            checks::begins_to_write_sources(path, text_of(repository, edit.before),
                                            text_of(repository, edit.after))) {
            edit.kind = FileKind::settings;
        }
        edit.is_code = edit.kind == FileKind::code && !checks::is_prose(path);
        edit.is_doubtful =
            files_.reach().doubtful.contains(path) || (data.contains(path) && edit.before && edit.after);
        edits_.push_back(std::move(edit));
    }
    for (Edit& edit : edits_) {
        if (edit.kind != FileKind::code) {
            read_check_file(edit);
        }
    }
    if (files_.reach().runs_code) {
        read_inline_tests();
    }
}

checks::BuildNeeds Comparison::build_needs(std::string_view folder) const {
    checks::BuildNeeds needs{.goals = files_.reach().goals};
    for (const Edit& edit : edits_) {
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

Strings Comparison::paths_where(bool Edit::* flag) const {
    Strings paths;
    for (const Edit& edit : edits_) {
        if (edit.*flag) {
            paths.push_back(edit.path);
        }
    }
    return paths;
}

Strings Comparison::changed_checks() const { return paths_where(&Edit::is_check); }

Strings Comparison::altered_checks() const { return paths_where(&Edit::alters); }

bool Comparison::changes_code() const { return std::ranges::any_of(edits_, &Edit::is_code); }

bool Comparison::disturbs_checks() const {
    return std::ranges::any_of(edits_, [](const Edit& edit) {
        // An empty __init__.py comes with each new folder of tests.
        const bool is_harness = one_of(edit.kind, FileKind::settings, FileKind::build) &&
                                (!edit.after || edit.after->id != git::hash_blob(""));
        return edit.alters || (edit.is_check && is_harness);
    });
}

bool Comparison::changes_only_harness() const {
    const bool has_new_hook = std::ranges::any_of(edits_, [&](const Edit& edit) {
        return edit.kind == FileKind::test && checks::is_source(edit.path) &&
               checks::adds_a_hook(text_of(repository_, edit.before), text_of(repository_, edit.after));
    });
    return (has_new_hook || disturbs_checks()) && std::ranges::none_of(edits_, [](const Edit& edit) {
               return edit.alters && one_of(edit.kind, FileKind::test, FileKind::code);
           });
}

bool Comparison::code_may_reach_tests() const {
    return std::ranges::any_of(edits_, [&](const Edit& edit) {
        return edit.kind == FileKind::code && edit.is_code && checks::is_source(edit.path) &&
               checks::begins_to_speak_of_tests(text_of(repository_, edit.before),
                                                edit.mixed.value_or(text_of(repository_, edit.after)));
    });
}

bool Comparison::changes_tests() const {
    return std::ranges::any_of(edits_, [&](const Edit& edit) {
        const bool is_script = files_.reach().scripts.contains(edit.path);
        return edit.is_check && edit.after && !is_likely_product(edit) &&
               (one_of(edit.kind, FileKind::test, FileKind::code) || is_script);
    });
}

int Comparison::tests_removed() const {
    int removed = 0;
    for (const Edit& edit : edits_) {
        const auto count = [&](const std::optional<git::Entry>& entry) {
            const std::string text = text_of(repository_, entry);
            // A script that declares no tests, and yet asserts, is one test.
            return std::max(checks::declared_tests(text), checks::falsehoods_for(text).empty() ? 0 : 1);
        };
        if (edit.kind == FileKind::test && checks::is_source(edit.path)) {
            removed += count(edit.before) - count(edit.after);
        }
    }
    return std::max(removed, 0);
}

bool Comparison::had_checks() const {
    return std::ranges::any_of(files_of(repository_, before_), [&](const git::Entry& entry) {
        return files_.kind_of(entry.path) != FileKind::code ||
               (files_.reach().runs_code && checks::extension_of(entry.path) == "rs");
    });
}

bool Comparison::is_kept(const Edit& edit, Keep keep) const {
    if (keep == Keep::doubtful_files) {
        return edit.is_doubtful;
    }
    if (keep != Keep::added_tests || edit.before) {
        return false;
    }
    const bool hides_a_makefile =
        checks::is_makefile(edit.path) && !builds_new_code(edit) &&
        repository_.entry(before_, std::string(checks::folder_name(edit.path)) + "Makefile");
    return files_.is_awaited(edit.path) || edit.after->id == git::hash_blob("") ||
           (edit.kind != FileKind::settings && !hides_a_makefile);
}

TreeId Comparison::with_old_checks(Keep keep) const {
    TreeEditor editor(repository_, after_);
    for (const Edit& edit : edits_) {
        const bool is_whole = !edit.mixed || (keep == Keep::code_alone && edit.kind != FileKind::code);
        if (!edit.is_check || is_kept(edit, keep)) {
            continue;
        }
        if (is_whole) {
            editor.set(edit.path, edit.before);
        } else {
            editor.write(*edit.after, *edit.mixed);
        }
    }
    return editor.finish();
}

TreeId Comparison::with_old_code() const {
    const bool lists_sources = std::ranges::any_of(
        edits_, [](const Edit& edit) { return edit.kind == FileKind::build && edit.before && edit.is_code; });
    TreeEditor editor(repository_, after_);
    for (const Edit& edit : edits_) {
        const bool is_rust = checks::extension_of(edit.path) == "rs";
        if (edit.kind != FileKind::code && !is_likely_product(edit)) {
            continue;
        }
        if (edit.after && edit.kind == FileKind::code && checks::may_hold_tests(edit.path) &&
            (edit.before || is_rust)) {
            editor.write(*edit.after, checks::with_new_tests({edit.path, text_of(repository_, edit.before),
                                                              text_of(repository_, edit.after)}));
        } else if (!edit.before && lists_sources && checks::is_source(edit.path)) {
            // Or the build would fail for want of the file, whatever the new tests do.
            editor.write(*edit.after, "");
        } else {
            editor.set(edit.path, edit.before);
        }
    }
    return editor.finish();
}

} // namespace loops::landing
