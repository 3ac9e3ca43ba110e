// In a makefile or a script any statement can silence a test. So the old statements stand, and a change is
// taken over only if it is plainly about building the code.

#include "base/enums.h"
#include "checks/build_files.h"
#include "checks/paths.h"
#include "checks/shell_text.h"

#include <cctype>
#include <map>

namespace loops::checks {
namespace {

constexpr std::string_view punctuation = "(),[]\"'<>";

constexpr auto dependency_calls =
    names("find_package", "find_library", "pkg_check_modules", "link_libraries", "include_directories",
          "cmake_minimum_required", "project", "fetchcontent_declare", "fetchcontent_makeavailable",
          "implementation", "api", "compileonly", "runtimeonly", "annotationprocessor", "dependency",
          "dependencies", "/dependencies");
constexpr auto target_calls =
    names("target_link_libraries", "target_include_directories", "target_compile_features", "target_sources");
constexpr auto listing_calls = names("add_library", "add_subdirectory", "list", "set", "module", "include");

struct Statement {
    std::string text;
    Strings words;
    Strings skeleton; // Its words, less those that only say what to build from.
    Strings targets;  // Of the make rule that it begins or belongs to.
    bool is_recipe = false;

    [[nodiscard]] std::string call() const { return words.empty() ? "" : lower(words.front()); }
    [[nodiscard]] std::string subject() const { return words.size() < 2 ? "" : words[1]; }
};

class Adapter {
public:
    Adapter(std::string_view path, const std::string& before, const BuildNeeds& needs)
        : needs_(needs), is_make_(is_makefile(path)),
          has_brackets_(!is_make_ && is_build_path(path) && extension_of(path) != "xml"),
          old_(statements(before)) {
        for (const Statement& statement : old_) {
            old_words_.insert(statement.words.begin(), statement.words.end());
            old_targets_.insert(statement.targets.begin(), statement.targets.end());
            if (statement.call() == "add_library") {
                old_targets_.insert(statement.subject());
            }
        }
    }

    /// The old statements, each replaced or followed by what the new code needs.
    std::string adapt(const std::string& after) {
        Strings texts;
        std::multimap<Strings, std::size_t> places;
        for (std::size_t i = 0; i < old_.size(); ++i) {
            texts.push_back(is_only_for_building(old_[i]) ? "" : old_[i].text);
            if (!old_[i].words.empty()) {
                places.emplace(identity(old_[i]), i);
            }
        }
        Strings added(old_.size() + 1);
        std::size_t next = 0;
        bool is_whole = true;
        for (const Statement& statement : statements(after)) {
            const auto [first, last] = places.equal_range(identity(statement));
            const auto ahead =
                std::find_if(first, last, [&](const auto& place) { return place.second >= next; });
            const std::string text = without_new_tests(statement);
            if (statement.words.empty()) {
                continue;
            }
            if (ahead != last && keeps_words(old_[ahead->second], statement)) {
                is_whole = is_whole && text == statement.text && lost_nothing(texts, next, ahead->second);
                texts[ahead->second] = text;
                next = ahead->second + 1;
            } else if (ahead == last && (is_only_for_building(statement) || is_needed(statement))) {
                is_whole = is_whole && text == statement.text;
                added[statement.is_recipe ? next : past_recipe(next)] += text;
            } else {
                is_whole = false;
            }
        }
        std::string result;
        for (std::size_t i = 0; i < added.size(); ++i) {
            result += added[i] + (i < texts.size() ? texts[i] : "");
        }
        return is_whole && lost_nothing(texts, next, texts.size()) ? after : result;
    }

private:
    [[nodiscard]] std::vector<Statement> statements(const std::string& text) const {
        std::vector<Statement> found;
        std::ptrdiff_t open = 0;
        for (const std::string& line : logical_lines(text)) {
            (open > 0 ? found.back() : found.emplace_back()).text +=
                line + (line.ends_with('\n') ? "" : "\n");
            const std::string code = join(words_in_line(line), " ");
            const auto count = [&](char letter) {
                return has_brackets_ ? std::ranges::count(code, letter) : 0;
            };
            open = std::max<std::ptrdiff_t>(open, 0) + count('(') + count('[') - count(')') - count(']') +
                   static_cast<int>(contains(code, "<dependency>")) -
                   static_cast<int>(contains(code, "</dependency>"));
        }
        Strings targets;
        for (Statement& statement : found) {
            statement.is_recipe = is_make_ && statement.text.starts_with('\t');
            statement.words =
                words_in_line(statement.text, is_make_ ? std::string(punctuation) + ':' : punctuation);
            if (is_make_ && !statement.is_recipe && !statement.words.empty()) {
                targets = rule_targets(statement.text);
            }
            statement.targets = targets;
            std::ranges::copy_if(
                statement.words, std::back_inserter(statement.skeleton),
                [&](const std::string& word) { return !is_building(word) && !is_new_test(word); });
        }
        return found;
    }

    [[nodiscard]] bool names_code(const std::string& word) const {
        return needs_.code.contains(stem_of(word)) && !needs_.is_edited(word) &&
               (is_source(word) || one_of(extension_of(word), "o", "a"));
    }

    [[nodiscard]] bool is_new_test(const std::string& word) const {
        return needs_.tests.contains(stem_of(word)) && !contains(word, "=");
    }

    [[nodiscard]] bool is_building(const std::string& word) const {
        const bool is_version =
            contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos;
        const bool is_flag =
            word.size() > 2 && one_of(word.substr(0, 2), "-l", "-L", "-I", "-W") && !contains(word, "=");
        return names_code(word) || is_flag || (is_version && word != ".") || word.starts_with("-std=") ||
               one_of(word, "-pthread", "-fPIC", "-g", "-O2", "-O3") ||
               (word.starts_with("-D_") && contains(word, "_SOURCE"));
    }

    /// Equal for an old statement and for a new one that may take its place.
    [[nodiscard]] Strings identity(const Statement& statement) const {
        if (has_brackets_ && has(target_calls, statement.call())) {
            return {statement.call(), statement.subject()};
        }
        Strings parts = statement.skeleton;
        // A recipe is another one under another target.
        std::ranges::copy_if(statement.targets, std::back_inserter(parts),
                             [&](const std::string& target) { return !names_code(target); });
        return parts;
    }

    /// A test that is linked with something else in place of the code no longer tests it.
    [[nodiscard]] bool keeps_words(const Statement& old, const Statement& statement) const {
        return std::ranges::all_of(old.skeleton, [&](const std::string& word) {
            return has(statement.words, word) || needs_.code.contains(word) || !old_targets_.contains(word);
        });
    }

    /// Such a statement may come and go with the code.
    [[nodiscard]] bool is_only_for_building(const Statement& statement) const {
        const auto is_code = [&](const std::string& word) { return names_code(word); };
        if (!statement.targets.empty()) {
            return std::ranges::all_of(statement.targets, is_code);
        }
        const std::string call = statement.call();
        const bool lists_code = std::ranges::any_of(statement.words, is_code);
        if (is_make_) {
            return statement.skeleton.size() == 2 && statement.skeleton[1] == "+=";
        }
        const bool is_of_new_part =
            needs_.code.contains(file_name(replace_all(statement.subject(), ":", "")));
        return has(dependency_calls, call) || (call == "add_library" && lists_code && is_of_new_part) ||
               (one_of(call, "add_subdirectory", "module", "include") && is_of_new_part);
    }

    /// Whether the old harness needs this new statement to build the new code.
    [[nodiscard]] bool is_needed(const Statement& statement) const {
        const bool lists_code =
            std::ranges::any_of(statement.words, [&](const std::string& word) { return names_code(word); });
        const auto is_new_goal = [&](const std::string& target) {
            return needs_.goals.contains(target) && !old_targets_.contains(target);
        };
        if (!statement.targets.empty() && std::ranges::all_of(statement.targets, is_new_goal)) {
            return true;
        }
        if (contains_any(statement.text, {";", "|", "&", "`", " -D", "-include"})) {
            return false;
        }
        const std::string call = statement.call() == "$" ? lower(statement.subject()) : statement.call();
        if (one_of(call, "cc", "cxx", "gcc", "g++", "clang", "clang++")) {
            return lists_code && has(statement.words, "-c") && !contains(statement.text, "test");
        }
        if (!statement.targets.empty()) {
            return !statement.is_recipe && statement.skeleton == statement.targets && lists_code;
        }
        if (has_brackets_ && has(target_calls, call)) {
            return old_words_.contains(statement.subject()) || needs_.code.contains(statement.subject());
        }
        if (has_brackets_) {
            return has(listing_calls, call) && lists_code &&
                   (call != "set" || !old_words_.contains(statement.subject()));
        }
        return !is_make_ && has(statement.words, "install") &&
               contains_any(call, {"pip", "python", "npm", "apt", "gem", "cargo", "go", "uv"});
    }

    /// The old checks are run without the test files that the change adds.
    [[nodiscard]] std::string without_new_tests(const Statement& statement) const {
        std::string text;
        std::size_t copied = 0;
        for (const std::string& word : statement.words) {
            const std::size_t at = statement.text.find(word, copied);
            text += statement.text.substr(copied, at - copied);
            text += is_new_test(word) && !old_words_.contains(word) ? "" : word;
            copied = at + word.size();
        }
        text += statement.text.substr(copied);
        return text;
    }

    /// A statement that is put between a rule and its recipe would take the recipe from it.
    [[nodiscard]] std::size_t past_recipe(std::size_t place) const {
        while (place < old_.size() && old_[place].is_recipe) {
            ++place;
        }
        return place;
    }

    [[nodiscard]] bool lost_nothing(const Strings& texts, std::size_t from, std::size_t to) const {
        for (std::size_t i = from; i < to; ++i) {
            if (!texts[i].empty() && !old_[i].words.empty()) {
                return false;
            }
        }
        return true;
    }

    const BuildNeeds& needs_;
    bool is_make_;
    bool has_brackets_; // A statement is a call, which may span lines.
    std::vector<Statement> old_;
    std::set<std::string> old_words_;
    std::set<std::string> old_targets_;
};

} // namespace

std::string old_statements(std::string_view path, const std::string& before, const std::string& after,
                           const BuildNeeds& needs) {
    return Adapter(path, before, needs).adapt(after);
}

} // namespace loops::checks
