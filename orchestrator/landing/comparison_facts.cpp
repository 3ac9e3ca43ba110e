// Comparison: what the change does to the checks.

#include "checks/hidden_tests.h"
#include "checks/test_text.h"
#include "landing/comparison.h"

namespace loops::landing {

using checks::FileKind;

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

/// A test that has only moved to another source file shows nothing new.
bool Comparison::has_new_inline_lines(const Edit& edit) const {
    const Strings code = split(edit.mixed.value_or(""), '\n');
    const std::set<std::string> known(code.begin(), code.end());
    Strings lines = split(text_of(repository_, edit.after), '\n');
    std::erase_if(lines, [&](const std::string& line) { return known.contains(line); });
    for (const Edit& other : edits_) {
        const std::string before = other.is_check && !lines.empty() ? text_of(repository_, other.before) : "";
        std::erase_if(lines, [&](const std::string& line) { return contains(before, trim(line)); });
    }
    return !lines.empty();
}

bool Comparison::changes_tests() const {
    return std::ranges::any_of(edits_, [&](const Edit& edit) {
        const bool is_script = files_.reach().scripts.contains(edit.path);
        return edit.is_check && edit.after && !is_likely_product(edit) &&
               (edit.kind == FileKind::code ? has_new_inline_lines(edit)
                                            : edit.kind == FileKind::test || is_script);
    });
}

int Comparison::tests_removed() const {
    int removed = 0;
    bool has_declared = false;
    std::set<std::string> assertions;
    std::string new_text;
    for (const Edit& edit : edits_) {
        if (!checks::is_source(edit.path) || checks::extension_of(edit.path) == "rs") {
            continue;
        }
        const std::string before = text_of(repository_, edit.before);
        const std::string after = text_of(repository_, edit.after);
        const auto count = [&](const std::string& text) {
            // A file that declares no tests, and yet asserts, is one test.
            return edit.kind == FileKind::test
                       ? std::max(checks::declared_tests(text), checks::falsehoods_for(text).empty() ? 0 : 1)
                       : static_cast<int>(!checks::own_assertions(text).empty());
        };
        const int fewer = count(before) - count(after);
        removed += fewer;
        if (edit.kind == FileKind::test) {
            has_declared = has_declared || checks::declared_tests(before) > checks::declared_tests(after);
            new_text += after;
        }
        if (fewer > 0) {
            std::ranges::copy(keys_of(checks::falsehoods_for(before)),
                              std::inserter(assertions, assertions.end()));
        }
    }
    // Scripts may be joined, so long as each of their assertions stays.
    const bool were_joined =
        !has_declared && !assertions.empty() &&
        std::ranges::all_of(assertions, [&](const std::string& line) { return contains(new_text, line); });
    return were_joined ? 0 : std::max(removed, 0);
}

Strings Comparison::linters_removed(const JobOptions& options, Check check) const {
    const std::set<std::string>& before = files_.reach().linters;
    if (before.empty() || !disturbs_checks()) {
        return {};
    }
    const std::set<std::string> after = check_files(repository_, after_, options, check).reach().linters;
    Strings removed;
    std::ranges::set_difference(before, after, std::back_inserter(removed));
    return after.size() < before.size() ? removed : Strings{};
}

std::string Comparison::dropped_harness_lines() const {
    std::string dropped;
    for (const Edit& edit : edits_) {
        if (edit.alters && (edit.kind != FileKind::test || files_.reach().scripts.contains(edit.path)) &&
            edit.kind != FileKind::code) {
            const Strings kept = split(text_of(repository_, edit.after), '\n');
            for (const std::string& line : split(text_of(repository_, edit.before), '\n')) {
                dropped += has(kept, line) ? "" : line + '\n';
            }
        }
    }
    return dropped;
}

bool Comparison::had_checks() const {
    return std::ranges::any_of(files_of(repository_, before_), [&](const git::Entry& entry) {
        return files_.kind_of(entry.path) != FileKind::code ||
               (files_.reach().runs_code && checks::extension_of(entry.path) == "rs");
    });
}

} // namespace loops::landing
