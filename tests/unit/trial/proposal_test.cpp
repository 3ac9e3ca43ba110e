#include "trial/proposal.h"

#include <doctest/doctest.h>

namespace loops::trial {

TEST_CASE("a lockfile picks its own package manager") {
    for (const auto& [lockfile, words] :
         std::map<std::string, std::string>{{"package-lock.json", "npm ci"},
                                            {"pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
                                            {"yarn.lock", "yarn install --frozen-lockfile"},
                                            {"uv.lock", "uv sync"},
                                            {"poetry.lock", "poetry install"},
                                            {"requirements.txt", "-r requirements.txt"},
                                            {"Cargo.lock", "cargo fetch --locked"},
                                            {"go.mod", "go mod download"},
                                            {"Gemfile.lock", "bundle install"},
                                            {"pom.xml", "mvn -B"}}) {
        const Proposal proposal = propose({"README.md", lockfile, "tools/package.json"});
        CHECK(proposal.lockfiles == Strings{lockfile});
        CHECK(contains(proposal.options.setup.value_or(""), words));
        CHECK(proposal.options.verify);
    }
}

TEST_CASE("pip also installs what a project lists for its tests") {
    const std::string setup =
        propose({"setup.py", "requirements-dev.txt", "doc/requirements-test.txt"}).options.setup.value_or("");
    CHECK(setup.ends_with("--disable-pip-version-check -r requirements-dev.txt -e . pytest"));
}

TEST_CASE("each language has one manager, and toolchains that one image lacks are named") {
    const Proposal proposal = propose({"package.json", "pnpm-lock.yaml", "yarn.lock", "go.mod"});
    CHECK(proposal.lockfiles == Strings{"pnpm-lock.yaml", "go.mod"});
    CHECK(proposal.options.verify == "pnpm test && go test ./...");
    CHECK(proposal.options.sandbox.image == "node:22");
    CHECK(proposal.other_images == Strings{"golang:1"});
}

TEST_CASE("with no lockfile at the top, those one folder down count") {
    CHECK(propose({"my web/package.json", "docs/requirements.txt"}).options.setup ==
          "cd './my web' && npm install && cd ..");
    CHECK(!propose({"Makefile", "a/b/go.mod"}).options.setup);
}

TEST_CASE("the allow line has only the hosts that a job could not reach, and a trial did") {
    const Strings asked{"cdn.example.org", "files.example.net", "packages.example.com", "10.0.0.7:8080"};
    CHECK(hosts_to_allow(asked, {{.subject = "10.0.0.7:8080"}}, {"*.example.org"}) ==
          Strings{"files.example.net", "packages.example.com"});
}

} // namespace loops::trial
