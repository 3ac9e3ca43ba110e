#include "git/lfs.h"
#include "git/submodules.h"

#include <doctest/doctest.h>

namespace loops::git {

TEST_CASE(".gitmodules is read as git reads it") {
    const Submodules found = parse_gitmodules(
        "\uFEFF# A note\r\n[Submodule \"one ]\\\"\"] Path = \"a #b\" ; why\r\n\turl = ../x\\\r\n.git  \r\n"
        "[submodule.two]\npath=two words\nupdate = none\nignore = untracked\nshallow\n"
        "[submodule \"out\"]\npath = ../out\n[submodule \"in\"]\npath = a/.GIT/b\n[other]\npath = no\n[cut");
    REQUIRE(keys_of(found) == Strings{"a #b", "two words"});
    CHECK(found.at("a #b").name == "one ]\"");
    CHECK(found.at("a #b").url == "../x.git");
    CHECK_FALSE(found.at("a #b").is_skipped);
    CHECK(found.at("two words").is_skipped);
    CHECK(found.at("two words").ignores_new_files);
}

TEST_CASE("a relative URL starts from the repository's own") {
    const auto url = [](const char* parent, const char* written) {
        return submodule_url(parent, written).value_or("refused");
    };
    CHECK(url("https://host/team/app.git", "../lib.git") == "https://host/team/lib.git");
    CHECK(url("https://host/team/app/", "../../other/lib") == "https://host/other/lib");
    CHECK(url("https://host/team/app.git", "./lib") == "https://host/team/app.git/lib");
    CHECK(url("git@host:team/app.git", "../../other/lib.git") == "git@host:other/lib.git");
    CHECK(url("ssh://git@host:22/app", "../lib") == "ssh://git@host:22/lib");
    CHECK(url("/srv/app/.git", "../lib") == "/srv/lib");
    CHECK(url("file:///srv/app", "../lib") == "file:///srv/lib");
    CHECK(url("/srv/app", "/srv/lib") == "/srv/lib");
    CHECK(url("/srv/app", "ssh://[::1]/lib") == "ssh://[::1]/lib");
    for (const char* written : {"../../../elsewhere/lib", "/srv/lib", "lib", "file:///srv/lib", "ext::true",
                                "ftp://host/lib", "-u", "ssh://-o/x", "https://host/a%0Ab", ""}) {
        CAPTURE(written);
        CHECK(url("https://host/team/app.git", written) == "refused");
    }
}

TEST_CASE("only a whole pointer counts as one") {
    const LfsPointer pointer{std::string(64, 'a'), 12};
    CHECK(parse_lfs_pointer(pointer.text()) == pointer);
    CHECK(parse_lfs_pointer(replace_all(pointer.text(), "\n", "\r\n")) == pointer);
    CHECK_FALSE(parse_lfs_pointer(pointer.text() + "more\n"));
    CHECK_FALSE(parse_lfs_pointer(replace_all(pointer.text(), ":aaa", ":../")));
    CHECK_FALSE(parse_lfs_pointer(replace_all(pointer.text(), "12", "-1")));
}

} // namespace loops::git
