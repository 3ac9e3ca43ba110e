#include "trial/recipes/recipe.h"

#include "checks/paths.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

/// For the languages whose commands follow from the name of one file. The first of each that is there
/// decides.
std::vector<Recipe> plain_recipes(const RepoFiles& files) {
    using enum Language;
    const std::string rspec = files.has_tests({"rb"}) && files.has(".rspec") ? "rspec" : "rake test";
    return {
        {rust, "Cargo.lock", {}, {"cargo fetch --locked"}, {"cargo test --workspace --locked"}},
        {rust, "Cargo.toml", {}, {"cargo fetch"}, {"cargo test --workspace"}},
        {go, "go.mod", {}, {"go mod download"}, {"go test -v ./...", "go test -v -short ./..."}},
        {ruby,
         "Gemfile",
         {"export BUNDLE_PATH=~/gems"},
         {"bundle install"},
         {"bundle exec " + rspec, "bundle exec rake"},
         {},
         files.has_tests({"rb"})},
        {php,
         "composer.json",
         {},
         {"composer install --no-interaction"},
         {"vendor/bin/phpunit --log-junit vendor/junit.xml"},
         {},
         files.has_tests({"php"})},
        {maven, "pom.xml", {}, {"mvn -B dependency:go-offline"}, {"mvn -B verify", "mvn -B test"}},
        {java, "gradlew", {}, {"./gradlew --no-daemon assemble"}, {"./gradlew --no-daemon cleanTest check"}}};
}

std::vector<Recipe> recipes_in(const RepoFiles& files) {
    std::vector<Recipe> found;
    for (Recipe& recipe : plain_recipes(files)) {
        if (files.has(recipe.manifest) && (found.empty() || found.back().language != recipe.language)) {
            found.push_back(std::move(recipe));
        }
    }
    for (const auto& recipe : {node_recipe(files), python_recipe(files)}) {
        if (recipe) {
            found.push_back(*recipe);
        }
    }
    // Beside a language that has tests, a Makefile is a list of chores, and CMake builds an extension.
    const auto native = native_recipe(files);
    const bool others_have_tests = std::ranges::any_of(found, &Recipe::has_tests);
    if (native && (!others_have_tests || (native->has_tests && !checks::is_makefile(native->manifest)))) {
        found.push_back(*native);
        found.back().has_tests = native->has_tests || !others_have_tests;
    }
    return found;
}

Recipe moved_into(const std::string& folder, Recipe recipe) {
    const std::string enter = "cd " + shell_word("./" + folder);
    recipe.manifest = folder + '/' + recipe.manifest;
    // No subshell, which would lose what a step exports.
    recipe.install.insert(recipe.install.begin(), enter);
    recipe.install.emplace_back("cd ..");
    for (std::string& verify : recipe.verifies) {
        verify = fmt::format("({} && {})", enter, replace_all(verify, "\n", " && "));
    }
    return recipe;
}

} // namespace

std::vector<Recipe> recipes_for(const RepoFiles& files) {
    std::vector<Recipe> found = recipes_in(files);
    if (std::ranges::none_of(found, &Recipe::has_tests)) {
        std::set<std::string> folders;
        for (const std::string& path : files.paths()) {
            if (std::ranges::count(path, '/') == 1 && !path.starts_with('.') && printable(path) == path) {
                folders.insert(path.substr(0, path.find('/')));
            }
        }
        for (const std::string& folder : folders) {
            const bool is_aside = checks::has_word(folder, {"doc", "docs", "example", "examples", "vendor"});
            for (const Recipe& recipe : is_aside ? std::vector<Recipe>{} : recipes_in(files.folder(folder))) {
                found.push_back(moved_into(folder, recipe));
            }
        }
    }
    if (std::ranges::any_of(found, &Recipe::has_tests)) {
        std::erase_if(found, std::not_fn(&Recipe::has_tests));
    }
    if (found.empty() && files.has_tests({"py"})) {
        found.push_back(
            {.language = Language::python,
             .verifies = {"python3 -m unittest discover", "python3 -m unittest discover -s tests"}});
    }
    return found;
}

} // namespace loops::trial
