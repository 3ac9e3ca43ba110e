#include "checks/reach.h"

#include "base/enums.h"
#include "base/json.h"
#include "checks/paths.h"
#include "checks/shell_text.h"

#include <filesystem>
#include <span>

namespace loops::checks {
namespace {

constexpr int deepest_call = 8;
constexpr int most_calls = 20'000;
constexpr std::size_t most_text = 1'000'000;

constexpr auto plain_tools =
    names("test", "[", "[[", "true", "false", ":", "exit", "echo", "printf", "cat", "grep", "egrep", "fgrep",
          "rg", "ls", "wc", "head", "tail", "sort", "uniq", "cut", "tr", "sed", "find", "diff", "cmp", "cd",
          "set", "export", "sleep", "touch", "mkdir", "rm", "cp", "git", "jq", "for", "tee", "seq", "stat");

bool is_interpreter(std::string_view word) {
    const std::string_view name = file_name(word);
    return (word.starts_with('$') && name == word) || name.starts_with("python") ||
           one_of(name, ".", "source", "sh", "bash", "dash", "zsh", "node", "deno", "bun", "tsx", "ts-node",
                  "ruby", "perl", "php", "lua", "tclsh", "awk", "coverage");
}

bool is_shell_script(const std::string& path, std::string_view text) {
    const std::string_view first = text.substr(0, text.find('\n'));
    return one_of(extension_of(path), "sh", "bash", "zsh", "bats") ||
           (!is_source(path) && (!first.starts_with("#!") || contains(first, "sh")));
}

bool is_named_as_a_check(const std::string& path) {
    return is_test_path(path) ||
           has_word(path, {"check", "checks", "verify", "ci", "lint", "smoke", "assert", "asserts",
                           "assertions", "harness", "accept", "acceptance", "gradlew", "mvnw"});
}

bool speaks_of_checks(std::string_view text) {
    text = head(text, 64 * std::size_t{1024});
    return has_word(text, {"assert", "pytest", "unittest", "tests", "expected", "fail", "ctest", "jest",
                           "vitest", "mocha", "rspec"}) ||
           contains_any(text, {"go test", "cargo test", "npm test", "make test", "node --test"});
}

/// As a shell function that asserts does, whatever its name.
bool compares_its_arguments(std::string_view text) {
    const std::string bare = replace_all(std::string(text), "\"", "");
    return contains_any(bare, {"$1 = $2", "$1 == $2", "$1 != $2", "$1 -eq $2", "$1 -ne $2", "$2 = $3",
                               "$2 == $3", "$2 != $3"});
}

class Follower {
public:
    Follower(const ReadFile& read, bool is_setup) : read_(read), is_setup_(is_setup) {}

    Reach reach;

    /// `folders` are those that a relative path may start from.
    void follow(std::string_view script, Strings folders, int depth) { // NOLINT(misc-no-recursion)
        reach.text += reach.text.size() < most_text ? std::string(script) + '\n' : "";
        for (const Call& call : depth > deepest_call ? std::vector<Call>{} : calls_in(script)) {
            const std::string& program = call.words.front();
            if (++calls_ > most_calls) {
                return;
            }
            reach.runs_code = reach.runs_code || !has(plain_tools, program);
            if (program == "cd" && call.words.size() > 1 && folders.size() < 8) {
                folders.insert(folders.begin(), folders.front() + call.words[1] + '/');
            } else if (one_of(program, "diff", "cmp")) {
                reach.compares = true;
                note_comparison(call, folders);
            } else if (one_of(file_name(program), "make", "gmake", "$MAKE")) {
                follow_make(call, folders, depth);
            } else if (one_of(program, "npm", "yarn", "pnpm")) {
                follow_package(call, folders, depth);
            } else if (!has(plain_tools, program)) {
                follow_program(call, folders, depth);
            }
        }
    }

private:
    struct Found {
        std::string path;
        std::string text;
    };

    /// A word may begin with a variable or a substitution that stands for some folder.
    static std::string path_from(const std::string& folder, const std::string& word) {
        const bool has_unknown_start = word.starts_with('$') || word.starts_with('/');
        const std::string rest = has_unknown_start ? word.substr(word.find('/') + 1) : word;
        return std::filesystem::path(folder + rest).lexically_normal();
    }

    [[nodiscard]] std::optional<Found> find(const std::string& word, const Strings& folders) const {
        for (const std::string& folder : folders) {
            const std::string path = path_from(folder, word);
            const bool is_inside = !path.starts_with("..") && !path.starts_with('/') && !path.empty();
            if (auto text = is_inside ? read_(path) : std::nullopt) {
                return Found{path, std::move(*text)};
            }
        }
        return std::nullopt;
    }

    /// With two files of the tree, either could be the product.
    void note_comparison(const Call& call, const Strings& folders) {
        Strings paths;
        for (const std::string& word : call.words) {
            if (const auto found = find(word, folders)) {
                paths.push_back(found->path);
            }
        }
        if (paths.size() == 1 && !is_source(paths.front())) {
            reach.compared.insert(paths.front());
        }
    }

    void follow_make(const Call& call, Strings folders, int depth) { // NOLINT(misc-no-recursion)
        Strings goals;
        Strings makefiles{"GNUmakefile", "makefile", "Makefile"};
        for (std::size_t i = 1; i < call.words.size(); ++i) {
            const std::string& word = call.words[i];
            if (call.words[i - 1] == "-C") {
                folders.insert(folders.begin(), folders.front() + word + '/');
            } else if (call.words[i - 1] == "-f") {
                makefiles = {word};
            } else if (!word.starts_with('-') && !contains(word, "=")) {
                goals.push_back(word);
            }
        }
        reach.goals.insert(goals.begin(), goals.end());
        for (const std::string& name : makefiles) {
            if (const auto found = find(name, folders)) {
                if (!is_makefile(found->path)) {
                    reach.scripts.insert(found->path);
                }
                follow(recipes_for(found->text, goals), folders, depth + 1);
                return;
            }
        }
    }

    void follow_package(const Call& call, const Strings& folders, int depth) { // NOLINT(misc-no-recursion)
        const auto found = find("package.json", folders);
        const Json package = found ? parse_json(found->text).value_or(Json()) : Json();
        for (const std::string& word : std::span(call.words).subspan(1)) {
            const std::string name = word == "t" ? "test" : word;
            for (const char* prefix : {"pre", "", "post"}) {
                follow(text_member(member(package, "scripts"), prefix + name), folders, depth + 1);
            }
        }
    }

    void follow_program(const Call& call, Strings folders, int depth) { // NOLINT(misc-no-recursion)
        std::size_t at = 0;
        while (at + 1 < call.words.size() && (is_interpreter(call.words[at]) ||
                                              call.words[at].starts_with('-') || call.words[at] == "run")) {
            ++at;
        }
        const bool is_module = at > 0 && call.words[at - 1] == "-m";
        const std::string word = is_module ? replace_all(call.words[at], ".", "/") + ".py" : call.words[at];
        if (at > 0 && call.words[at - 1] == "-c") {
            follow(join(Strings(call.words.begin() + static_cast<std::ptrdiff_t>(at), call.words.end()), " "),
                   folders, depth + 1);
            return;
        }
        const auto found = at > 0 || contains(word, "/") ? find(word, folders) : std::nullopt;
        if (!found) {
            if (at > 0 || word.starts_with("./")) {
                reach.missing.insert(path_from(folders.front(), word));
            }
            return;
        }
        const bool is_shell = is_shell_script(found->path, found->text);
        if (!is_named_as_a_check(found->path) && !(is_setup_ && is_shell)) {
            // A program whose output is looked at, or that is given input, is the one being checked.
            const bool is_library = one_of(call.words.front(), ".", "source");
            const bool stands_alone = at + 1 == call.words.size() && !is_library;
            const bool is_helper = is_library && compares_its_arguments(found->text);
            const bool is_like_a_check =
                is_helper || speaks_of_checks(found->text) || (is_shell && stands_alone);
            if (call.captured || !is_like_a_check) {
                return;
            }
            reach.doubtful.insert(found->path);
            if (is_helper) {
                reach.helpers.insert(found->path);
            }
        }
        if (reach.scripts.insert(found->path).second && is_shell) {
            folders.emplace_back(folder_name(found->path));
            follow(found->text, folders, depth + 1);
        }
    }

    const ReadFile& read_;
    bool is_setup_;
    int calls_ = 0;
};

} // namespace

Reach reach_of(const std::string& command, const ReadFile& read) {
    Follower follower(read, false);
    follower.follow(command, {""}, 0);
    return follower.reach;
}

Reach reach_of_setup(const std::string& command, const ReadFile& read) {
    Follower follower(read, true);
    follower.follow(command, {""}, 0);
    return follower.reach;
}

} // namespace loops::checks
