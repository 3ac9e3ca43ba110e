// Comparison: the trees that mix its two sides.

#include "checks/hidden_tests.h"
#include "checks/inline_tests.h"
#include "landing/comparison.h"

namespace loops::landing {

using checks::FileKind;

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
        if (edit.is_check && keep == Keep::doubtful_files && edit.is_doubtful && edit.before && edit.after &&
            edit.after->is_regular()) {
            const std::string after = text_of(repository_, edit.after);
            if (const std::string text =
                    checks::with_old_assertions(text_of(repository_, edit.before), after);
                text != after && !after.empty()) {
                editor.write(*edit.after, text);
            }
        }
        if (!edit.is_check || is_kept(edit, keep) || !edit.moved_to.empty()) {
            continue;
        }
        if (is_whole) {
            editor.set(edit.path, edit.before);
        } else {
            editor.write(*edit.after, *edit.mixed);
        }
    }
    for (const Edit& edit : edits_) {
        if (!edit.moved_to.empty()) {
            git::Entry entry = edit.before.value();
            entry.path = edit.moved_to;
            editor.set(edit.moved_to, entry);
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
