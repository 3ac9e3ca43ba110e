#include "files.h"

#include <doctest/doctest.h>

namespace loops::trial {
namespace {

constexpr const char* mocha_package = R"({"scripts": {"test": "mocha"}})";

Candidate likeliest(const FileTexts& texts) { return survey(repo_of(texts)).candidates.at(0); }
std::string setup_of(const FileTexts& texts) { return likeliest(texts).options.setup.value_or(""); }
ImagePlan image_for(const FileTexts& texts) { return plan_image(likeliest(texts).tools, "My_shop"); }

} // namespace

TEST_CASE("a lockfile picks its own package manager") {
    for (const auto& [lockfile, words] : FileTexts{{"package-lock.json", "npm ci"},
                                                   {"pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
                                                   {"yarn.lock", "yarn install --frozen-lockfile"}}) {
        CHECK(contains(setup_of({{lockfile, ""}, {"package.json", mocha_package}}), words));
    }
    for (const auto& [lockfile, words] : FileTexts{{"uv.lock", "uv sync"},
                                                   {"poetry.lock", "poetry install"},
                                                   {"requirements.txt", "-r requirements.txt"},
                                                   {"Cargo.lock", "cargo fetch --locked"},
                                                   {"go.mod", "go mod download"},
                                                   {"Gemfile", "bundle install"},
                                                   {"pom.xml", "mvn -B"}}) {
        const FileTexts texts{{lockfile, ""}, {"docs/package.json", mocha_package}};
        CHECK(survey(repo_of(texts)).lockfiles == Strings{lockfile});
        CHECK(contains(setup_of(texts), words));
    }
}

TEST_CASE("pip installs what a project lists for its tests, and a file of settings is no package") {
    CHECK(contains(
        setup_of({{"pyproject.toml", "[project]\r\n[project.optional-dependencies]\r\ntests = []\r\n"},
                  {"requirements-dev.txt", ""},
                  {"tox.ini", "[testenv]\ndeps =\n  mock>=2\n  py27: old\ncommands = pytest\n"}}),
        "'mock>=2' -r requirements-dev.txt -e '.[tests]' pytest"));
    CHECK(!contains(setup_of({{"pyproject.toml", "[tool.ruff]\n"}}), "-e"));
}

TEST_CASE("versions pick the image's tag") {
    const auto node_for = [](const std::string& engines) {
        return image_for({{"package.json", R"({"engines": {"node": ")" + engines + "\"}}"}}).name;
    };
    CHECK(node_for(">= 0.8") == "node:22");
    CHECK(node_for(">=24") == "node:24");
    CHECK(node_for("^18.17 || ^20.3") == "node:20");
    CHECK(image_for({{"package.json", "{}"}, {".nvmrc", "\uFEFFv20.11.0\r\n"}}).name == "node:20");
    CHECK(image_for({{"package.json", "{}"}, {".nvmrc", "lts/*"}}).name == "node:22");
    CHECK(image_for({{"setup.py", ""}}).name.empty());
    CHECK(image_for({{"setup.py", ""}, {".tool-versions", "nodejs 20\npython 3.12.1\n"}}).name ==
          "python:3.12");
    CHECK(image_for({{"go.mod", "go 1.13\n"}}).name == "golang:1");
    CHECK(image_for({{"go.mod", "go 1.22\ntoolchain go1.23.4\n"}}).name == "golang:1.23");
    CHECK(image_for({{"Cargo.toml", ""}, {"rust-toolchain.toml", "[toolchain]\nchannel = \"1.80.1\"\n"}})
              .name == "rust:1.80");
}

TEST_CASE("two languages get one image, and one that has no tests is left out") {
    const FileTexts both{{"go.mod", ""}, {"package.json", mocha_package}};
    CHECK(likeliest(both).options.verify == "go test -v ./...\nnpm test");
    CHECK(image_for(both).name.starts_with("agent-loops/my-shop-"));
    CHECK(image_for(both).dockerfile.starts_with("FROM golang:1\nUSER root\nARG PACKAGES=\"nodejs npm\""));
    CHECK(image_for({{"go.mod", ""}, {"package.json", "{}"}}) == ImagePlan{"golang:1"});
}

TEST_CASE("with nothing at the top, the folders in it count") {
    const Candidate found =
        likeliest({{"my web/package.json", mocha_package}, {"docs/requirements.txt", ""}});
    CHECK(found.options.verify == "(cd './my web' && npm test)");
    CHECK(survey(repo_of({{"Makefile", "all:\n"}, {"a/b/go.mod", ""}})).candidates.empty());
}

TEST_CASE("CMake gets the project's switch for its tests, and a compiler") {
    const FileTexts texts{{"CMakeLists.txt", "option(X_BUILD_TESTS \"\" OFF)\nOPTION(X_CUDA_TESTS \"\")\n"},
                          {"x.cpp", ""}};
    CHECK(setup_of(texts) == "cmake -S . -B ~/build -DX_BUILD_TESTS=ON");
    CHECK(contains(image_for(texts).dockerfile, "\"build-essential cmake pkg-config\""));
}

TEST_CASE("services are tried first, and last of all left out") {
    const auto candidates =
        survey(repo_of({{"go.mod", ""},
                        {".env.example", "COLOUR=red\n"},
                        {"compose.yaml",
                         "services:\n  db: {image: postgres:16}\n"
                         "  app: {build: ., environment: ['URL=db:${PORT:-5432}/${COLOUR}']}\n"}}))
            .candidates;
    CHECK(candidates.at(0).options.compose_file == "compose.yaml");
    CHECK(candidates.at(0).options.env == Variables{{"COLOUR", "red"}, {"URL", "db:5432/red"}});
    CHECK((!candidates.at(1).options.compose_file && candidates.at(1).options.env.empty()));
}

TEST_CASE("the services of CI and of a compose file each get their own variables") {
    const auto candidates =
        survey(repo_of({{"go.mod", ""},
                        {".env.example", "PORT=5455\nPASSWORD=example\n"},
                        {"compose.yaml", "services: {db: {image: postgres}}"},
                        {".gitlab-ci.yml",
                         "test: {services: [postgres], variables: {PASSWORD: ci}, script: just test}"}}))
            .candidates;
    CHECK(candidates.at(0).options.env == Variables{{"PASSWORD", "ci"}});
    CHECK(candidates.at(1).options.env == Variables{{"PASSWORD", "example"}, {"PORT", "5455"}});
}

TEST_CASE("a file that cannot be read is named, and the others still count") {
    const Survey found = survey(repo_of({{"go.mod", ""}, {".github/workflows/ci.yml", "on: [push\n"}}));
    CHECK(found.notes.at(0).starts_with(".github/workflows/ci.yml: line"));
    CHECK(!found.candidates.empty());
}

} // namespace loops::trial
