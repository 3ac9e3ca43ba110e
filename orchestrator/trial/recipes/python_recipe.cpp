#include "checks/paths.h"
#include "checks/shell_text.h"
#include "trial/recipes/recipe.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

/// The name under which a section lists what the tests need, or "".
std::string group_for_tests(const std::string& section) {
    for (const char* name : {"test", "tests", "testing", "dev"}) {
        if (setting_in(section, name)) {
            return name;
        }
    }
    return "";
}

std::string extra_for_tests(const RepoFiles& files) {
    std::string listed = section_of(files.text("pyproject.toml"), "project.optional-dependencies") +
                         section_of(files.text("setup.cfg"), "options.extras_require");
    const std::string script = files.text("setup.py");
    const std::string extras = script.substr(std::min(script.find("extras_require"), script.size()));
    for (const char* name : {"test", "tests", "testing", "dev"}) {
        if (contains_any(extras, {fmt::format("'{}':", name), fmt::format("\"{}\":", name)})) {
            listed += fmt::format("{} =\n", name);
        }
    }
    return group_for_tests(listed);
}

Strings requirement_files(const RepoFiles& files) {
    Strings found{files.first_of({"requirements.txt", "requirements/base.txt"}),
                  files.first_of({"requirements-test.txt", "requirements_test.txt", "test-requirements.txt",
                                  "test_requirements.txt", "requirements-tests.txt", "requirements/test.txt",
                                  "requirements/tests.txt", "requirements/testing.txt",
                                  "tests/requirements.txt", "requirements-dev.txt", "requirements_dev.txt",
                                  "dev-requirements.txt", "requirements/dev.txt", "requirements/local.txt"})};
    std::erase(found, "");
    return found;
}

/// Those that tox installs in every environment.
Strings tox_dependencies(const RepoFiles& files) {
    Strings found;
    const std::string listed = setting_in(section_of(files.text("tox.ini"), "testenv"), "deps").value_or("");
    for (const std::string& line : split(listed, '\n')) {
        if (!line.empty() && !one_of(line[0], '-', '#', '.') &&
            line.find_first_of(":{") == std::string::npos) {
            found.push_back(shell_word(line));
        }
    }
    return found;
}

void install_with_pip(Recipe& recipe, const RepoFiles& files) {
    const std::string project = files.text("pyproject.toml");
    Strings inputs = requirement_files(files);
    Strings words = tox_dependencies(files);
    for (const std::string& file : inputs) {
        words.push_back("-r " + file);
    }
    if (files.has("setup.py") || contains_any(project, {"[project]", "[build-system]", "[tool.poetry]"})) {
        const std::string extra = extra_for_tests(files);
        words.push_back(extra.empty() ? "-e ." : "-e '.[" + extra + "]'");
    }
    std::string upgrade;
    if (const std::string group = group_for_tests(section_of(project, "dependency-groups")); !group.empty()) {
        upgrade = "pip install -q 'pip>=25.1' && ";
        words.push_back("--group " + group);
    }
    words.emplace_back("pytest");
    const std::string pip = upgrade + "pip install --disable-pip-version-check " + join(words, " ");
    std::ranges::copy_if(Strings{"pyproject.toml", "setup.py", "setup.cfg"}, std::back_inserter(inputs),
                         [&](const std::string& file) { return files.has(file); });
    const bool compiles = std::ranges::any_of(files.paths(), [](const std::string& path) {
        return one_of(checks::extension_of(path), "c", "cc", "cpp", "pyx", "rs");
    });
    if (compiles) {
        // An extension is built by the install, which must then run each time.
        recipe.packages = {"build-essential", "python3-dev"};
        recipe.install = {pip};
        return;
    }
    recipe.install = {
        fmt::format("if [ -n \"$(find {} -newer ~/venv/ready 2>&1)\" ]; then", join(inputs, " ")),
        "  " + replace_all(pip, " && ", "\n  "), "  touch ~/venv/ready", "fi"};
}

} // namespace

std::optional<Recipe> python_recipe(const RepoFiles& files) {
    Recipe recipe{.language = Language::python,
                  .manifest = files.first_of({"uv.lock", "poetry.lock", "Pipfile.lock", "Pipfile",
                                              "requirements.txt", "pyproject.toml", "setup.py"}),
                  .tools = {"test -d ~/venv || python3 -m venv ~/venv", ". ~/venv/bin/activate"},
                  .has_tests = files.has_tests({"py"})};
    const Strings requirements = requirement_files(files);
    if (recipe.manifest.empty() && requirements.empty()) {
        return std::nullopt;
    }
    std::string run;
    const auto use_tool = [&](const std::string& tool, const std::string& install) {
        recipe.tools = {fmt::format("test -x ~/tools/bin/{0} || {{ python3 -m venv ~/tools && "
                                    "~/tools/bin/pip install -q {0}; }}",
                                    tool),
                        "export PATH=$PATH:~/tools/bin"};
        recipe.install = {tool + ' ' + install};
        run = tool + " run ";
    };
    if (recipe.manifest == "uv.lock") {
        const std::string extra = extra_for_tests(files);
        const std::string group =
            group_for_tests(section_of(files.text("pyproject.toml"), "dependency-groups"));
        use_tool("uv", "sync --frozen" + (extra.empty() ? "" : " --extra " + extra) +
                           (group.empty() ? "" : " --group " + group));
        run += "--no-sync ";
    } else if (recipe.manifest == "poetry.lock" || contains(files.text("pyproject.toml"), "[tool.poetry.")) {
        use_tool("poetry", "install --no-interaction");
    } else if (recipe.manifest.starts_with("Pipfile")) {
        use_tool("pipenv", files.has("Pipfile.lock") ? "sync --dev" : "install --dev --skip-lock");
    } else {
        recipe.manifest = recipe.manifest.empty() ? requirements.front() : recipe.manifest;
        install_with_pip(recipe, files);
    }
    recipe.verifies = {run + "python -m pytest"};
    if (files.has("manage.py")) {
        const bool has_pytest = std::ranges::any_of(files.paths(), [](const std::string& path) {
            return one_of(checks::file_name(path), "conftest.py", "pytest.ini");
        });
        recipe.verifies.insert(recipe.verifies.begin() + (has_pytest ? 1 : 0),
                               run + "python manage.py test --noinput");
    } else {
        recipe.verifies.push_back(run + "python -m unittest discover");
    }
    return recipe;
}

} // namespace loops::trial
