#include "trial/recipes/recipe.h"
#include "trial/survey/steps.h"

namespace loops::trial {
namespace {

/// The part of a script such as "eslint . && mocha" that runs the tests, as a command that counts them.
std::string runner_in(const std::string& script) {
    for (const std::string& piece : split(replace_all(script, "&&", ";"), ';')) {
        const std::string command(trim(piece));
        const std::vector<checks::Call> calls = checks::calls_in(command);
        if (calls.size() == 1 && purpose_of(calls[0]) == Purpose::test &&
            !one_of(calls[0].words[0], "npm", "yarn", "pnpm")) {
            // The gate reads AVA's output only as TAP.
            return "PATH=$PWD/node_modules/.bin:$PATH " + command +
                   (has(calls[0].words, "ava") ? " --tap" : "");
        }
    }
    return "";
}

/// Gives its name.
std::string choose_manager(Recipe& recipe, const RepoFiles& files, const std::string& declared) {
    const Strings corepack{"mkdir -p ~/bin && corepack enable --install-directory ~/bin",
                           "export PATH=~/bin:$PATH"};
    const std::string frozen = recipe.manifest == "package.json" ? "" : " --frozen-lockfile";
    if (recipe.manifest == "pnpm-lock.yaml" || declared.starts_with("pnpm@")) {
        recipe.tools = corepack;
        recipe.install = {"pnpm install" + frozen};
        return "pnpm";
    }
    if (recipe.manifest == "yarn.lock" || declared.starts_with("yarn@")) {
        const bool is_modern =
            files.has(".yarnrc.yml") || (!declared.empty() && !declared.starts_with("yarn@1."));
        recipe.tools = is_modern ? corepack : Strings{};
        recipe.install = {"yarn install" + (is_modern ? " --immutable" : frozen)};
        return "yarn";
    }
    if (recipe.manifest.starts_with("bun.lock")) {
        recipe.language = Language::bun;
        recipe.install = {"bun install --frozen-lockfile"};
        return "bun";
    }
    recipe.install = {frozen.empty() ? "npm install --no-package-lock" : npm_from_lockfile};
    return "npm";
}

} // namespace

std::optional<Recipe> node_recipe(const RepoFiles& files) {
    Recipe recipe{.language = Language::node,
                  .manifest = files.first_of({"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb",
                                              "package-lock.json", "npm-shrinkwrap.json", "package.json"})};
    if (!files.has("package.json")) {
        return std::nullopt;
    }
    const formats::Node package = files.tree("package.json").value_or({});
    const formats::Node& scripts = child(package, "scripts");
    const std::string manager = choose_manager(recipe, files, child(package, "packageManager").text);
    const std::string& test = child(scripts, "test").text;
    if (!test.empty() && !test.starts_with("echo ")) {
        recipe.verifies.push_back(manager + (manager == "bun" ? " run test" : " test"));
        if (is_given(child(scripts, "build"))) {
            recipe.verifies.push_back(manager + " run build && " + recipe.verifies.front());
        }
    }
    for (const char* name : {"test:unit", "test-unit", "unit", "tests-only", "test:ci"}) {
        if (is_given(child(scripts, name))) {
            recipe.verifies.push_back(manager + " run " + name);
        }
    }
    if (const std::string runner = runner_in(test); !runner.empty()) {
        const bool is_ava = runner.ends_with(" --tap");
        if (is_ava || contains(test, "&&")) {
            recipe.verifies.insert(is_ava ? recipe.verifies.begin() : recipe.verifies.end(), runner);
        }
    }
    recipe.has_tests = !recipe.verifies.empty();
    if (recipe.verifies.empty()) {
        recipe.verifies = {manager == "bun" ? "bun test" : "node --test"};
    }
    return recipe;
}

} // namespace loops::trial
