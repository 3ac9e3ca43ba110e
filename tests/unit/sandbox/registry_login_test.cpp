#include "sandbox/images/registry_login.h"

#include "base/base64.h"
#include "base/process.h"
#include "sandbox/images/dockerfile.h"
#include "scratch.h"

#include <doctest/doctest.h>

namespace loops::sandbox {

TEST_CASE("a pull gets the login of its own registry, from the config or a helper") {
    const Scratch scratch;
    write_file(scratch.path / "config.json", R"({"credHelpers": {"vault.example": "test"}, "auths": {
        "https://index.docker.io/v1/": {"auth": "aHViOm9uZTp0d28="}, "https://own.example:5000": {"identitytoken": "abc"}}})");
    write_file(scratch.path / "docker-credential-test",
               "#!/bin/sh\nprintf '{\"Username\": \"%s\", \"Secret\": \"kept\"}' \"$(cat)\"");
    fs::permissions(scratch.path / "docker-credential-test", fs::perms::owner_all);
    const std::string path = own_environment()["PATH"];
    setenv("DOCKER_CONFIG", scratch.path.c_str(), 1);
    setenv("PATH", (scratch.path.string() + ':' + path).c_str(), 1);
    const auto told = [](const Headers& headers) {
        return headers.empty() ? ""
                               : from_base64(replace_all(replace_all(headers[0].second, "-", "+"), "_", "/"));
    };

    CHECK(contains(told(pull_login("team/tool:1")), R"("username":"hub","password":"one:two")"));
    CHECK(contains(told(pull_login("own.example:5000/tool")), R"("identitytoken":"abc")"));
    CHECK(
        contains(told(pull_login("vault.example/tool")), R"("username":"vault.example","password":"kept")"));
    CHECK(pull_login("own.example/tool").empty());
    CHECK(told(build_logins(
              other_parents("FROM --platform=x own.example:5000/tool AS a\nFROM agent-loops/base"))) ==
          R"({"own.example:5000":{"serveraddress":"own.example:5000","identitytoken":"abc"}})");
    unsetenv("DOCKER_CONFIG");
    setenv("PATH", path.c_str(), 1);
}

TEST_CASE("what only BuildKit can build is named") {
    CHECK(buildkit_feature("FROM x\nrun \\\n --mount=type=cache,target=/a make") == "RUN --mount");
    CHECK(buildkit_feature("COPY --from=a --chmod=755 a b") == "COPY --chmod");
    CHECK(buildkit_feature("RUN cat <<END > a\nb\nEND") == "RUN <<");
    CHECK_FALSE(
        buildkit_feature("# syntax=x\nCOPY --chown=1 --from=a a b\nRUN make --mount $((1 <<2)) <<<a"));
}

} // namespace loops::sandbox
