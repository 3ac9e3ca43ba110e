#include "base/secrets.h"
#include "base/text.h"
#include "base/units.h"

#include <doctest/doctest.h>

using namespace loops;

TEST_CASE("sizes and durations are read as people type them") {
    CHECK(parse_size("1536m") == 1536 * mib);
    CHECK(parse_size(" 1.5 GB") == 1536 * mib);
    CHECK_FALSE(parse_size("1536"));
    CHECK_FALSE(parse_size("-1g"));
    CHECK_FALSE(parse_size("infg"));
    CHECK(parse_duration("1h30m") == 90min);
    CHECK(parse_duration("2 Days") == 48h);
    CHECK(parse_duration("250ms") == 250ms);
    CHECK_FALSE(parse_duration("30"));
    CHECK(duration_text(90min) == "1h30m");
    CHECK(size_text(1536 * mib) == "1.5 GB");
    CHECK(usd_text(0.0012) == "$0.0012");
}

TEST_CASE("no escape sequence or broken byte is printable") {
    CHECK(printable("a\x1b[31mb\x1b]0;title\ac\r\n\xc2\x9b") == "abc\n");
    CHECK(printable("caf\xc3\xa9 \xff") == "café \uFFFD");
    CHECK(one_line(" two\n  lines ") == "two lines");
    CHECK(head("aé", 2) == "a");
    CHECK(tail("éa", 2) == "a");
}

TEST_CASE("titles are the same whatever their letter case and spacing, however long") {
    CHECK(title_key(" Add\u00A0the \t API\n") == "add the api");
    CHECK(title_key(std::string(300, 'a') + "1") != title_key(std::string(300, 'a') + "2"));
}

TEST_CASE("path patterns match as in a .gitignore") {
    CHECK(path_matches("*.tf", "infra/main.tf"));
    CHECK(path_matches(".github/workflows", ".github/workflows/ci.yml"));
    CHECK(path_matches("src/**/*.ts", "src/a.ts"));
    CHECK(path_matches("./src/", "src/a/b.ts"));
    CHECK_FALSE(path_matches("src/*.ts", "src/a/b.ts"));
    CHECK_FALSE(path_matches("/a.ts", "src/a.ts"));
}

TEST_CASE("the nearest choice is offered only when it is near") {
    CHECK(nearest("max_paralel", {"max_strikes", "max_parallel"}) == "max_parallel");
    CHECK(nearest("zebra", {"max_strikes", "max_parallel"}).empty());
}

TEST_CASE("a secret is masked wherever a stream is cut") {
    remember_secret("sk-very-secret");
    const std::string text = "key sk-very-secret, not sk-very";
    for (std::size_t cut = 0; cut <= text.size(); ++cut) {
        StreamMasker masker;
        std::string seen = masker.feed(text.substr(0, cut));
        seen += masker.feed(text.substr(cut));
        CHECK(seen + masker.finish() == "key [secret], not sk-very");
    }
}

TEST_CASE("a well-known default is no secret, but a value that holds one is") {
    remember_secret_variable("PGUSER", "postgres");
    remember_secret_variable("PGPASSWORD", "postgres-9f3a");
    CHECK(masked("postgres postgres-9f3a") == "postgres [secret]");
    CHECK(secret_in("docs/postgres.md").value_or("none") == "none");
    CHECK(secret_in("is postgres-9f3a").value_or("none") == "the secret PGPASSWORD");
    CHECK(StreamMasker("ollama").feed("ollama/llama3") == "ollama/llama3");
}
