#include "trial/proposal.h"

#include "policy/access/network.h"

#include <functional>
#include <set>

namespace loops::trial {
namespace {

struct Recipe {
    std::string_view lockfile;
    std::string image; // "" where the default one will do.
    std::string setup;
    std::string verify;
};

using Has = std::function<bool(std::string_view file)>;

/// pip's options for the files in which a project lists what its tests need.
std::string test_requirements(const Has& has_file) {
    std::string options;
    for (const std::string file : {"requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt",
                                   "requirements/dev.txt", "requirements-test.txt", "requirements_test.txt",
                                   "test-requirements.txt", "requirements/test.txt"}) {
        options += has_file(file) ? "-r " + file + ' ' : "";
    }
    return options;
}

/// By language. In each, the first recipe whose lockfile is there decides.
std::vector<std::vector<Recipe>> recipes_by_language(const Has& has_file) {
    const std::string corepack =
        "mkdir -p ~/bin && corepack enable --install-directory ~/bin && export PATH=~/bin:$PATH && ";
    // `npm ci` would throw away what a warm sandbox has. A cold one still holds the lockfile to it.
    const std::string npm = "if [ -d node_modules ]; then npm install; else npm ci; fi";
    const std::string pip = "{ [ -d ~/venv ] || python3 -m venv ~/venv; } && . ~/venv/bin/activate && "
                            "pip install --disable-pip-version-check " +
                            test_requirements(has_file);
    const auto python_tool = [](const std::string& name) {
        return "{ [ -d ~/tools ] || python3 -m venv ~/tools; } && ~/tools/bin/pip install " + name +
               " && export PATH=$PATH:~/tools/bin && ";
    };
    // Java does not read the proxy variables.
    const std::string java = "export JAVA_TOOL_OPTIONS=\"-Dhttps.proxyHost=127.0.0.1 "
                             "-Dhttps.proxyPort=${HTTPS_PROXY##*:} "
                             "-Daether.connector.http.useSystemProperties=true\" && ";
    return {
        {{"pnpm-lock.yaml", "node:22", corepack + "pnpm install --frozen-lockfile", "pnpm test"},
         {".yarnrc.yml", "node:22",
          corepack + "export YARN_HTTPS_PROXY=$HTTPS_PROXY && yarn install --immutable", "yarn test"},
         {"yarn.lock", "node:22", "yarn install --frozen-lockfile", "yarn test"},
         {"bun.lock", "oven/bun:1", "bun install --frozen-lockfile", "bun test"},
         {"package-lock.json", "node:22", npm, "npm test"},
         {"package.json", "node:22", "npm install", "npm test"}},
        {{"uv.lock", "", python_tool("uv") + "uv sync --locked", "uv run pytest"},
         {"poetry.lock", "", python_tool("poetry") + "poetry install", "poetry run pytest"},
         {"Pipfile.lock", "", python_tool("pipenv") + "pipenv sync --dev", "pipenv run pytest"},
         {"requirements.txt", "", pip + "-r requirements.txt pytest", "python -m pytest"},
         {"pyproject.toml", "", pip + "-e . pytest", "python -m pytest"},
         {"setup.py", "", pip + "-e . pytest", "python -m pytest"}},
        {{"Cargo.lock", "rust:1", "cargo fetch --locked", "cargo test --locked"},
         {"Cargo.toml", "rust:1", "cargo fetch", "cargo test"}},
        {{"go.mod", "golang:1", "go mod download", "go test ./..."}},
        {{"Gemfile.lock", "ruby:3", "bundle install", "bundle exec rake"}},
        {{"composer.lock", "composer:2", "composer install --no-interaction", "vendor/bin/phpunit"}},
        {{"pom.xml", "maven:3", java + "mvn -B dependency:go-offline", "mvn -B verify"},
         {"gradlew", "eclipse-temurin:21", java + "./gradlew --no-daemon assemble",
          "./gradlew --no-daemon check"}},
    };
}

void add_step(std::optional<std::string>& script, const std::string& folder, const std::string& command) {
    // No subshell, which would lose what the step exports.
    const std::string step =
        folder.empty() ? command : "cd " + shell_word("./" + folder) + " && " + command + " && cd ..";
    script = script ? *script + " && " + step : step;
}

void add_folder(Proposal& proposal, const std::set<std::string>& paths, const std::string& folder) {
    const auto path_of = [&](std::string_view file) {
        return (folder.empty() ? "" : folder + '/') + std::string(file);
    };
    const Has has_file = [&](std::string_view file) { return paths.contains(path_of(file)); };
    for (const std::vector<Recipe>& language : recipes_by_language(has_file)) {
        const auto recipe = std::ranges::find_if(language, has_file, &Recipe::lockfile);
        if (recipe == language.end()) {
            continue;
        }
        proposal.lockfiles.push_back(path_of(recipe->lockfile));
        add_step(proposal.options.setup, folder, recipe->setup);
        add_step(proposal.options.verify, folder, recipe->verify);
        std::optional<std::string>& image = proposal.options.sandbox.image;
        if (!image && !recipe->image.empty()) {
            image = recipe->image;
        } else if (!recipe->image.empty() && recipe->image != image &&
                   !has(proposal.other_images, recipe->image)) {
            proposal.other_images.push_back(recipe->image);
        }
    }
}

} // namespace

Proposal propose(const Strings& paths) {
    const std::set<std::string> files(paths.begin(), paths.end());
    Proposal proposal;
    add_folder(proposal, files, "");
    if (!proposal.lockfiles.empty()) {
        return proposal;
    }
    std::set<std::string> folders;
    for (const std::string& path : paths) {
        if (std::ranges::count(path, '/') == 1 && !path.starts_with('.') && !path.starts_with("docs/")) {
            folders.insert(path.substr(0, path.find('/')));
        }
    }
    for (const std::string& folder : folders) {
        add_folder(proposal, files, folder);
    }
    return proposal;
}

Strings hosts_to_allow(const Strings& asked, const std::vector<Incident>& refusals, const Strings& allowed) {
    Strings needed = asked;
    std::erase_if(needed, [&](const std::string& entry) {
        const auto endpoint = policy::parse_endpoint(entry, 443);
        return !endpoint || policy::allows_host(allowed, *endpoint) ||
               std::ranges::find(refusals, entry, &Incident::subject) != refusals.end();
    });
    return needed;
}

} // namespace loops::trial
