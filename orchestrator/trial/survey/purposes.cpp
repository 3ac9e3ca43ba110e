#include "checks/paths.h"
#include "trial/survey/steps.h"

namespace loops::trial {
namespace {

/// Of a package's script, a target or a file, by its name.
Purpose purpose_of_name(std::string_view name) {
    if (names_other_work(name)) {
        return Purpose::other;
    }
    if (checks::has_word(name, {"test", "tests", "check", "unit", "spec", "runtests", "coverage", "cover"})) {
        return Purpose::test;
    }
    if (checks::has_word(name, {"build", "compile", "all", "generate"})) {
        return Purpose::build;
    }
    return checks::has_word(name, {"deps", "setup", "bootstrap", "migrate", "configure", "autogen"})
               ? Purpose::install
               : Purpose::other;
}

/// Of `make a b`: all its targets must be known.
Purpose purpose_of_targets(const Strings& targets) {
    Purpose purpose = targets.empty() ? Purpose::build : Purpose::neutral;
    for (const std::string& target : targets) {
        purpose = std::max(purpose, purpose_of_name(target));
    }
    return purpose;
}

Purpose purpose_of_verb(const std::string& verb) {
    if (one_of(verb, "install", "ci", "i", "sync", "fetch", "download", "setup")) {
        return Purpose::install;
    }
    if (one_of(verb, "build", "compile")) {
        return Purpose::build;
    }
    return one_of(verb, "test", "nextest") ? Purpose::test : Purpose::other;
}

/// The words that are not options, their values or assignments.
Strings operands_of(const Strings& words) {
    Strings operands;
    for (std::size_t at = 1; at < words.size(); ++at) {
        const bool is_value = one_of(words[at - 1], "-C", "-j", "-f", "-W", "-X", "--prefix");
        if (!is_value && !one_of(words[at][0], '-', '+', '$') && !contains(words[at], "=")) {
            operands.push_back(words[at]);
        }
    }
    return operands;
}

Purpose purpose_of_tool(const std::string& tool, const Strings& words, Strings operands) {
    const auto first = [&] { return operands.empty() ? "" : operands.front(); };
    if (one_of(tool, "npm", "yarn", "pnpm", "bun", "composer")) {
        const bool runs_script = one_of(first(), "run", "run-script");
        operands.erase(operands.begin(), operands.begin() + (runs_script ? 1 : 0));
        if (has(words, "-g") || has(words, "--global")) {
            return Purpose::other; // Only root may do that.
        }
        if (!runs_script && one_of(first(), "", "install", "ci", "i")) {
            return first().empty() && words.size() > 1 && !contains(words[1], "frozen") &&
                           !contains(words[1], "immutable")
                       ? Purpose::other
                       : Purpose::install;
        }
        return purpose_of_name(first());
    }
    if (one_of(tool, "go", "cargo", "pip", "pip3", "meson")) {
        std::erase(operands, "mod");
        return one_of(tool, "go", "cargo") && first() == "install" ? Purpose::other
                                                                   : purpose_of_verb(first());
    }
    if (one_of(tool, "make", "ninja", "rake", "mvn", "mvnw", "gradle", "gradlew")) {
        std::erase(operands, "clean");
        std::ranges::replace(operands, std::string("verify"), std::string("test"));
        return tool == "rake" && operands.empty() ? Purpose::test : purpose_of_targets(operands);
    }
    if (tool == "cmake") {
        return has(words, "--install") || has(words, "install") || has(words, "-E") || has(words, "-P") ||
                       has(words, "--version")
                   ? Purpose::other
                   : Purpose::build;
    }
    return one_of(tool, "manage.py", "setup.py", "rails") || words[0].find('/') != std::string::npos ||
                   tool.ends_with(".sh") || tool.ends_with(".py")
               ? purpose_of_name(one_of(tool, "manage.py", "setup.py", "rails") ? first() : tool)
               : Purpose::other;
}

} // namespace

bool names_other_work(std::string_view name) {
    return contains(name, "e2e") ||
           checks::has_word(name, {"deploy",    "deployment", "publish",   "release", "upload",  "push",
                                   "docs",      "doc",        "lint",      "format",  "fmt",     "bench",
                                   "benchmark", "fuzz",       "docker",    "watch",   "codecov", "coveralls",
                                   "pages",     "snapshot",   "production"});
}

Purpose purpose_of(const checks::Call& call) {
    Strings words = call.words;
    const std::string tool(checks::file_name(words[0]));
    Strings operands = operands_of(words);
    if (tool.starts_with("python") || one_of(tool, "sh", "bash", "coverage", "nyc", "c8")) {
        // It is what these run that counts.
        std::erase(operands, "run");
        words.erase(words.begin(), std::ranges::find(words, operands.empty() ? "" : operands.front()));
        return words.empty() || has(call.words, "-c") ? Purpose::other : purpose_of({words});
    }
    if (one_of(tool, "cd", "mkdir", "export", "cp")) {
        return Purpose::neutral;
    }
    if (one_of(tool, "pytest", "py.test", "unittest", "jest", "vitest", "mocha", "ava", "tap", "tape",
               "ctest", "rspec", "phpunit", "prove", "bats", "gotestsum") ||
        (tool == "node" && has(words, "--test"))) {
        return Purpose::test;
    }
    if (tool == "tox") {
        return names_other_work(join(words, " ")) ? Purpose::other : Purpose::test;
    }
    // `calls_in` drops the names of uv, Poetry, Pipenv and Bundler, and leaves their verbs.
    if (one_of(words[0], "sync", "install", "autoreconf")) {
        return Purpose::install;
    }
    return purpose_of_tool(tool, words, std::move(operands));
}

} // namespace loops::trial
