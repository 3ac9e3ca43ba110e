#include "checks/inline_tests.h"

#include "base/enums.h"
#include "checks/doc_examples.h"
#include "checks/hidden_tests.h"
#include "checks/paths.h"
#include "checks/rust_items.h"

#include <cctype>
#include <map>

namespace loops::checks {
namespace {

// Modules are followed only so far, because source can nest without end.
constexpr int deepest_module = 8;

bool is_rust(std::string_view path) { return extension_of(path) == "rs"; }

bool is_module_of_code(const RustItem& item, int depth) {
    return !item.is_for_tests && item.keyword == "mod" && !item.body.empty() && depth < deepest_module;
}

/// The code of `source` with the test items of `other`. Those that both have stay where they are.
// NOLINTNEXTLINE(misc-no-recursion)
std::string with_items_of(std::string_view source, std::string_view other, int depth = 0) {
    std::vector<RustItem> theirs = rust_items(other);
    std::string text;
    for (const RustItem& item : rust_items(source)) {
        const auto match = std::ranges::find_if(theirs, [&](const RustItem& each) {
            return each.is_for_tests == item.is_for_tests &&
                   (one_of(item.keyword, "mod", "fn") ? each.keyword == item.keyword && each.name == item.name
                                                      : each.code == item.code);
        });
        if (is_module_of_code(item, depth)) {
            text += with_body(item,
                              with_items_of(item.body, match == theirs.end() ? "" : match->body, depth + 1));
        } else if (!item.is_for_tests) {
            text += item.text;
        } else if (match != theirs.end()) {
            text += match->code == item.code ? item.text : match->text;
            theirs.erase(match);
        }
    }
    const bool ends_in_line_end = text.ends_with('\n');
    text.resize(text.size() - (ends_in_line_end ? 1 : 0));
    for (const RustItem& item : theirs) {
        text += item.is_for_tests ? (item.text.starts_with('\n') ? "" : "\n") + std::string(item.text) : "";
    }
    return text + (ends_in_line_end ? "\n" : "");
}

/// What the file's test modules hold.
std::vector<RustItem> items_of_test_modules(std::string_view source) {
    std::vector<RustItem> items;
    for (const RustItem& item : rust_items(source)) {
        if (item.is_for_tests && item.keyword == "mod") {
            std::ranges::move(rust_items(item.body), std::back_inserter(items));
        }
    }
    return items;
}

bool has_test(const std::vector<RustItem>& items, const std::string& name) {
    return std::ranges::any_of(items,
                               [&](const RustItem& item) { return item.is_test && item.name == name; });
}

/// The test modules of one file, before and after.
struct TestModules {
    std::vector<RustItem> before;
    std::vector<RustItem> after;
    Strings moved_out;
    std::string moved_in;
};

/// The old tests and helpers, under the imports of their new place.
void note_move(TestModules& from, TestModules& to) {
    std::string tests;
    std::string helpers;
    for (const RustItem& item : from.before) {
        if (!item.is_test) {
            const bool is_used_there = std::ranges::count(to.after, item.code, &RustItem::code) > 0;
            helpers += item.keyword != "use" && is_used_there ? item.text : "";
        } else if (!has_test(from.after, item.name) && has_test(to.after, item.name) &&
                   !has_test(to.before, item.name)) {
            from.moved_out.push_back(item.name);
            tests += item.text;
        }
    }
    for (const RustItem& item : to.after) {
        helpers += item.keyword == "use" ? item.text : "";
    }
    if (!tests.empty()) {
        to.moved_in += "\n#[cfg(test)]\n#[allow(unused)]\nmod moved_" + from.moved_out.back() + " {" +
                       helpers + tests + "\n}\n";
    }
}

/// Imports that only the moved tests needed go with them.
std::string without_moved_tests(std::string_view before, const TestModules& modules) {
    std::string text;
    for (const RustItem& item : rust_items(before)) {
        if (modules.moved_out.empty() || !item.is_for_tests || item.keyword != "mod") {
            text += item.text;
            continue;
        }
        std::string body;
        bool has_tests = false;
        for (const RustItem& inner : rust_items(item.body)) {
            if (inner.keyword != "use" && !(inner.is_test && has(modules.moved_out, inner.name))) {
                body += inner.text;
                has_tests = has_tests || inner.is_for_tests;
            }
        }
        for (const RustItem& inner : modules.after) {
            body += inner.keyword == "use" ? inner.text : "";
        }
        text += has_tests ? with_body(item, body) : "";
    }
    return text;
}

} // namespace

bool may_hold_tests(std::string_view path) { return one_of(extension_of(path), "rs", "py"); }

std::string inline_tests(std::string_view path, std::string_view source) {
    if (!is_rust(path)) {
        return join(own_assertions(source), "\n");
    }
    std::string tests;
    for (const RustItem& item : rust_items(source)) {
        tests +=
            item.is_for_tests || (item.keyword == "mod" && contains(item.code, "#[test]")) ? item.text : "";
    }
    return tests;
}

std::string bare_code(std::string_view path, std::string_view source) {
    std::string code;
    if (is_rust(path)) {
        const std::string without_tests = with_items_of(source, "");
        for (const RustItem& item : rust_items(without_tests)) {
            code += item.code;
        }
        return code;
    }
    for (const DocExample& doc : doc_examples(path, source)) {
        const auto start = static_cast<std::size_t>(doc.text.data() - source.data());
        code += source.substr(0, start + (doc.examples.empty() ? doc.text.size() : 0));
        source.remove_prefix(start + doc.text.size());
    }
    return code + std::string(source);
}

Strings with_old_tests(const std::vector<Versions>& files) {
    std::vector<TestModules> modules(files.size());
    std::vector<std::size_t> with_tests;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (is_rust(files[i].path)) {
            modules[i] = {items_of_test_modules(files[i].before), items_of_test_modules(files[i].after)};
        }
        if (!modules[i].before.empty() || !modules[i].after.empty()) {
            with_tests.push_back(i);
        }
    }
    for (const std::size_t from : with_tests) {
        for (const std::size_t to : with_tests) {
            note_move(modules[from], modules[to]);
        }
    }
    Strings restored;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const auto& [path, before, after] = files[i];
        const std::string text = with_examples_of(path, after, before);
        restored.push_back(is_rust(path) ? with_items_of(text, without_moved_tests(before, modules[i])) +
                                               modules[i].moved_in
                                         : text);
    }
    return restored;
}

std::string with_new_tests(const Versions& file) {
    std::string text = with_examples_of(file.path, file.before, file.after);
    if (!is_rust(file.path)) {
        return text;
    }
    // The tests of a new module are compiled only if the module is declared.
    const std::vector<RustItem> old_items = rust_items(file.before);
    text = with_items_of(text, file.after);
    for (const RustItem& item : rust_items(file.after)) {
        const auto declares_it = [&](const RustItem& each) {
            return each.keyword == "mod" && each.name == item.name;
        };
        if (item.keyword == "mod" && item.code.ends_with(';') && !item.is_for_tests &&
            std::ranges::none_of(old_items, declares_it)) {
            text += "\nmod " + item.name + ";\n";
        }
    }
    return text;
}

} // namespace loops::checks
