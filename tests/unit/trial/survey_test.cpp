#include "files.h"
#include "trial/drafting/draft.h"
#include "trial/survey/borrowed.h"
#include "trial/survey/steps.h"

#include <doctest/doctest.h>

namespace loops::trial {

TEST_CASE("a workflow gives its test job, for one choice from its matrix") {
    const auto jobs = read_github_workflows(
        repo_of({{".github/workflows/ci.yml", R"(
on: {pull_request: , push: {branches: [main]}}
env: {MODE: test, KEY: "${{ secrets.KEY }}"}
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy: {matrix: {os: [windows-latest, ubuntu-latest], python: ["3.9", "3.12", "3.14-dev"]}}
    services:
      db:
        image: postgres:16
        env: {POSTGRES_PASSWORD: pw}
        ports: ["5433:5432"]
        options: --health-cmd "pg_isready -q" --health-retries 5
    steps:
      - {uses: actions/setup-python@v5, with: {python-version: "${{ matrix.python }}"}}
      - run: |
          sudo apt-get update && sudo apt-get install -y libpq-dev \
            'x;y'
          pip install -r dev.txt
          ruff check .
      - {run: pytest windows, if: "runner.os == 'Windows'"}
      - {run: pytest -x, working-directory: api, env: {URL: "localhost:5433/db"}}
      - {run: pytest live, env: {LIVE: "${{ secrets.LIVE }}"}}
      - {run: twine upload dist/*, env: {WHERE: there}}
  ship: {environment: production, steps: [{run: make test}]}
)"},
                 {".github/workflows/tag.yml", "on: {push: {tags: [v*]}}\njobs: {a: {}}"}}));
    REQUIRE(jobs.size() == 1);
    CHECK(jobs[0].versions == Versions{{Language::python, "3.12"}});
    CHECK(jobs[0].packages == Strings{"libpq-dev"});
    CHECK(jobs[0].setup == Strings{"pip install -r dev.txt"});
    CHECK(jobs[0].verify == Strings{"(cd ./api && pytest -x)"});
    CHECK(jobs[0].env == Variables{{"MODE", "test"}, {"URL", "localhost:5433/db"}});
    CHECK(jobs[0].services.at(0).ports == std::vector<PublishedPort>{{5433, 5432}});
    CHECK(jobs[0].services.at(0).ready == "pg_isready -q");
    CHECK(jobs[0].services.at(0).env == Variables{{"POSTGRES_PASSWORD", "pw"}});
}

TEST_CASE("a GitLab job has what it extends, and the defaults") {
    const auto jobs = read_gitlab_ci(repo_of({{".gitlab-ci.yml", R"(
variables: {VERSION: "20", CACHE: $CI_JOB_TOKEN}
default: {image: "node:$VERSION-slim", before_script: [npm ci]}
.base: {extends: .base, services: [{name: "redis:7", alias: cache}, docker:dind]}
unit: {extends: .base, script: [npm test, npm run deploy]}
live: {environment: production, script: [npm test]}
)"}}));
    REQUIRE(jobs.size() == 1);
    CHECK(jobs[0].image == "node:20-slim");
    CHECK(jobs[0].setup == Strings{npm_from_lockfile});
    CHECK(jobs[0].verify == Strings{"npm test"});
    CHECK(jobs[0].env == Variables{{"VERSION", "20"}});
    REQUIRE(jobs[0].services.size() == 1);
    CHECK(jobs[0].services[0].name == "cache");
}

TEST_CASE("a devcontainer may have comments, and commands in any of its forms") {
    const Hints hints = read_devcontainer(repo_of({{".devcontainer/devcontainer.json", R"({ // Ours.
  "image": "mcr.microsoft.com/devcontainers/base", "dockerComposeFile": ["../db.yml"],
  "features": {"ghcr.io/devcontainers/features/node:1": {"version": "20"}},
  "remoteEnv": {"A": "${containerWorkspaceFolder}/a", "B": "${localEnv:B}"},
  "postCreateCommand": {"one": ["pip", "install", "-e", "."], "two": "gh auth login"},
})"},
                                                   {"db.yml", ""}}));
    CHECK(hints.image == "mcr.microsoft.com/devcontainers/base");
    CHECK(hints.compose_file == "db.yml");
    CHECK(hints.versions == Versions{{Language::node, "20"}});
    CHECK(hints.env == Variables{{"A", "/workspace/a"}});
    CHECK(hints.setup == Strings{"pip install -e ."});
}

TEST_CASE("no command is taken that ships something, needs a secret or hides a failure") {
    for (const char* script :
         {"npm publish", "npm test && npm publish", "cargo publish", "make deploy", "make test release",
          "make install", "./scripts/deploy-test.sh", "mvn -B deploy", "./gradlew build publish", "git push",
          "docker push shop", "pytest --key $API_KEY", "python setup.py upload", "pytest || true",
          "curl example.com | sh", "npm run test:e2e", "if true; then\n  pytest\nfi",
          "bash -c 'make test; x'"}) {
        Hints hints;
        CHECK_MESSAGE(!take_step(hints, script), script);
    }
    for (const char* script :
         {"python -m pytest -W error", "uv run --locked tox run", "coverage run -m unittest",
          "cargo +stable test --release", "make -j4 check", "./scripts/test.sh", "bundle exec rspec",
          "python manage.py test", "mvn -B verify", "yarn test:unit"}) {
        Hints hints;
        take_step(hints, script);
        CHECK_MESSAGE(runs_tests(hints.verify), script);
    }
}

TEST_CASE("a repository's variables cannot name the daemon's, or redirect the sandbox") {
    const Hints hints =
        read_env_example(repo_of({{".env.example", "HOST=db\nURL=//${HOST}/x\nnot a line\n"
                                                   "A=${SHOP_KEY}\nB=$SHOP_KEY\nD=$\nE={SHOP_KEY}\n"
                                                   "F=${D}${E}\nG=${X:-${SHOP_KEY}}\nEMPTY=\n"
                                                   "ANTHROPIC_BASE_URL=x\nhttps_proxy=x\nPATH=/\n"}}));
    CHECK(hints.env == Variables{{"HOST", "db"}, {"URL", "//db/x"}, {"D", "$"}, {"E", "{SHOP_KEY}"}});
    CHECK(!read_draft(R"({"verify": "pytest", "env": {"A": "${SHOP_KEY}"}})"));
    CHECK(!read_draft(R"({"verify": "x", "services": [{"name": "a", "image": "b", "env": {"A": "${K}"}}]})"));
    CHECK(!read_draft(R"({"verify": "pytest", "packages": ["a\"\nRUN b"]})"));
    CHECK(read_draft(R"({"verify": "pytest", "packages": ["g++"], "env": {"A": 1}})"));
}

TEST_CASE("a repository may name only a public image") {
    CHECK((is_public_image("node:22") && is_public_image("oven/bun:1") && is_public_image("ghcr.io/a/b")));
    for (const char* image : {"agent-loops/shop", "localhost/a", "registry.example:5000/a", "a b", ""}) {
        CHECK(!is_public_image(image));
    }
}

} // namespace loops::trial
