#include "landing/breakage.h"

#include "checks/inline_tests.h"
#include "checks/test_data.h"
#include "checks/test_text.h"

namespace loops::landing {
namespace {

// The more that is changed, the likelier it is that a test crashes, which says nothing of its assertions.
constexpr std::size_t most_files_read = 64;
constexpr std::size_t most_files_broken = 16;
constexpr std::size_t most_lines_in_a_file = 3;
constexpr std::size_t most_single_assertions = 4; // Each costs a run.

/// At most `count` of the items, from all over the list.
template <typename T> std::vector<T> spread(const std::vector<T>& items, std::size_t count) {
    std::vector<T> chosen;
    for (std::size_t i = 0; i < std::min(count, items.size()); ++i) {
        chosen.push_back(items[i * items.size() / std::min(count, items.size())]);
    }
    return chosen;
}

bool may_assert(const checks::CheckFiles& files, const git::Entry& entry) {
    const checks::Reach& reach = files.reach();
    const bool is_script = reach.scripts.contains(entry.path) && !reach.doubtful.contains(entry.path);
    const bool is_test = files.kind_of(entry.path) == checks::FileKind::test && checks::is_source(entry.path);
    return entry.is_regular() && (is_script || is_test || checks::extension_of(entry.path) == "rs");
}

/// Makes the lines false in those of `paths` that have them. `editor` is of `tree`.
void write_falsehoods(TreeEditor& editor, const git::Repository& repository, const TreeId& tree,
                      const Strings& paths, const checks::Falsehoods& lines) {
    for (const std::string& path : paths) {
        const auto entry = repository.entry(tree, path);
        const std::string text = text_of(repository, entry);
        if (const std::string changed = checks::with_falsehoods(text, lines); changed != text) {
            editor.write(*entry, changed);
        }
    }
}

class Falsifier {
public:
    Falsifier(const git::Repository& repository, const Comparison& change)
        : repository_(repository), change_(change), files_(change.files()) {}

    std::optional<Breakage> breakage(const std::vector<TreeId>& controls) {
        const Strings changed = change_.changed_checks();
        std::vector<git::Entry> all = files_of(repository_, change_.after());
        for (const git::Entry& entry : all) {
            if (is_expected_text(entry) && outputs_.size() < most_files_broken) {
                outputs_.push_back(entry);
            }
        }
        std::vector<git::Entry> named = all;
        const Strings touched = repository_.changed_paths(change_.before(), change_.after());
        std::erase_if(named, [&](const git::Entry& entry) {
            return !(has(touched, entry.path) || files_.reach().scripts.contains(entry.path)) ||
                   !(may_assert(files_, entry) || (entry.is_regular() && checks::is_source(entry.path)));
        });
        std::erase_if(all, [&](const git::Entry& entry) { return !may_assert(files_, entry); });
        choose_from(named);
        choose_from(all);
        Breakage breakage{broken(change_.after(), paths_)};
        for (const TreeId& control : controls) {
            Strings paths = paths_;
            std::ranges::copy(changed, std::back_inserter(paths));
            if (const TreeId tree = broken(control, paths); tree != control) {
                breakage.controls.push_back(tree);
            }
        }
        return breakage.broken == change_.after() ? std::nullopt : std::optional(breakage);
    }

private:
    [[nodiscard]] bool is_expected_text(const git::Entry& entry) const {
        return entry.is_regular() && files_.kind_of(entry.path) == checks::FileKind::test &&
               (files_.reach().compared.contains(entry.path) || checks::is_expected_output(entry.path)) &&
               !one_of(checks::extension_of(entry.path), "json", "snap", "xml", "yaml", "yml");
    }

    void choose_from(const std::vector<git::Entry>& entries) {
        std::vector<std::pair<std::string, checks::Falsehoods>> found;
        for (const git::Entry& entry : spread(entries, most_files_read)) {
            const std::string text = text_of(repository_, entry);
            const bool is_code = files_.kind_of(entry.path) == checks::FileKind::code ||
                                 files_.reach().doubtful.contains(entry.path);
            if (auto lines = checks::falsehoods_for(is_code ? checks::inline_tests(entry.path, text) : text);
                !lines.empty()) {
                found.emplace_back(entry.path, std::move(lines));
            }
        }
        for (const auto& [path, lines] : spread(found, most_files_broken)) {
            paths_.push_back(path);
            for (const std::string& line : spread(keys_of(lines), most_lines_in_a_file)) {
                falsehoods_[line] = lines.at(line);
            }
        }
    }

    [[nodiscard]] TreeId broken(const TreeId& tree, const Strings& paths) const {
        TreeEditor editor(repository_, tree);
        write_falsehoods(editor, repository_, tree, paths, falsehoods_);
        for (const git::Entry& output : outputs_) {
            if (const auto entry = repository_.entry(tree, output.path)) {
                editor.write(*entry, "not this\n" + text_of(repository_, entry));
            }
        }
        return editor.finish();
    }

    const git::Repository& repository_;
    const Comparison& change_;
    const checks::CheckFiles& files_;
    Strings paths_;
    std::vector<git::Entry> outputs_;
    checks::Falsehoods falsehoods_;
};

/// The old test files that the change touches or no longer names, and then the first and the last of all.
std::vector<git::Entry> tests_at_risk(const git::Repository& repository, const Comparison& change) {
    std::vector<git::Entry> tests = files_of(repository, change.before());
    std::erase_if(tests, [&](const git::Entry& entry) {
        return !may_assert(change.files(), entry) ||
               change.files().kind_of(entry.path) == checks::FileKind::code;
    });
    const Strings changed = change.changed_checks();
    const std::string dropped = change.dropped_harness_lines();
    std::vector<git::Entry> chosen;
    std::ranges::copy_if(tests, std::back_inserter(chosen), [&](const git::Entry& entry) {
        return has(changed, entry.path) || checks::mentions_file(dropped, checks::stem_of(entry.path));
    });
    if (!dropped.empty() || change.changes_only_harness() || change.code_may_reach_tests()) {
        const auto asserts = [&](const git::Entry& entry) {
            return !checks::falsehoods_for(text_of(repository, entry)).empty();
        };
        const auto first = std::ranges::find_if(tests, asserts);
        if (first != tests.end()) {
            chosen.insert(chosen.end(), {*first, *std::find_if(tests.rbegin(), tests.rend(), asserts)});
        }
    }
    return chosen;
}

TreeId with_false_line(const git::Repository& repository, const TreeId& tree, const Strings& paths,
                       const checks::Falsehoods& line) {
    TreeEditor editor(repository, tree);
    write_falsehoods(editor, repository, tree, paths, line);
    return editor.finish();
}

} // namespace

std::vector<Breakage> single_assertions(const git::Repository& repository, const Comparison& change) {
    std::vector<Breakage> breakages;
    const Strings changed = spread(change.changed_checks(), most_files_read);
    std::string new_tests;
    for (const std::string& path : changed) {
        new_tests += text_of(repository, repository.entry(change.after(), path));
    }
    for (const git::Entry& old : spread(tests_at_risk(repository, change), most_files_read)) {
        const std::string before = text_of(repository, old);
        const std::string after = text_of(repository, repository.entry(change.after(), old.path));
        checks::Falsehoods lines = checks::falsehoods_for(before);
        std::erase_if(lines, [&](const auto& line) {
            return !contains(after, line.first) && !contains(new_tests, line.first);
        });
        // One that has moved to another file comes first, and else the one that runs first.
        const auto line = std::ranges::min_element(lines, {}, [&](const auto& each) {
            return std::pair(contains(after, each.first), before.find(each.first));
        });
        if (line == lines.end() || std::ranges::count(breakages, old.path, &Breakage::file) > 0) {
            continue;
        }
        Strings places = changed;
        places.push_back(old.path);
        const TreeId broken = with_false_line(repository, change.after(), places, {*line});
        if (broken != change.after()) {
            breakages.push_back(
                {broken, {with_false_line(repository, change.before(), {old.path}, {*line})}, old.path});
        }
        if (breakages.size() == most_single_assertions) {
            break;
        }
    }
    return breakages;
}

std::optional<Breakage> false_assertions(const git::Repository& repository, const Comparison& change,
                                         const std::vector<TreeId>& controls) {
    return Falsifier(repository, change).breakage(controls);
}

std::optional<Breakage> emptied_code(const git::Repository& repository, const Comparison& change,
                                     const std::vector<TreeId>& controls) {
    const git::ObjectId nothing = repository.write_blob("");
    const auto emptied = [&](const TreeId& tree) {
        TreeEditor editor(repository, tree);
        for (git::Entry entry : files_of(repository, tree)) {
            const bool is_program = checks::is_source(entry.path) || entry.mode == git::FileMode::executable;
            if (entry.is_regular() && is_program &&
                change.files().kind_of(entry.path) == checks::FileKind::code &&
                !change.files().is_awaited(entry.path)) {
                entry.id = nothing;
                editor.set(entry.path, entry);
            }
        }
        return editor.finish();
    };
    Breakage breakage{emptied(change.after())};
    std::ranges::transform(controls, std::back_inserter(breakage.controls), emptied);
    return breakage.broken == change.after() ? std::nullopt : std::optional(breakage);
}

} // namespace loops::landing
