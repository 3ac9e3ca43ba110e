#include "sandbox/images/registry_client.h"

#include "sandbox/images/recent_answers.h"
#include "sandbox/scripted_registry.h"
#include "says.h"

namespace loops::sandbox {
namespace {

Result<RegistryImage> ask_registry(const std::string& name) {
    return guarded([&] { return RegistryClient(name, {}).image(); });
}

} // namespace

TEST_CASE("an image's name is read as Docker reads it") {
    CHECK(parse_reference("postgres") == ImageReference{hub_host, "library/postgres", "latest"});
    CHECK(parse_reference("docker.io/postgres:16") == ImageReference{hub_host, "library/postgres", "16"});
    CHECK(parse_reference("team/tool:V1") == ImageReference{hub_host, "team/tool", "V1"});
    CHECK(parse_reference("localhost/tool") == ImageReference{"localhost", "tool", "latest"});
    CHECK(parse_reference("own.example:5000/a/b:1@" + test_digest('a')) ==
          ImageReference{"own.example:5000", "a/b", "1", test_digest('a')});
    for (const char* name :
         {"", "a:", "a:1:2", "Tool", "a@", "a@sha256:12", "own.example/", "a/../b", "a?b"}) {
        check_says(guarded([&] { return parse_reference(name); }), "is not the name of an image");
    }
    CHECK(parse_url("http://127.1.2.3:5000")->is_loopback());
    CHECK(parse_url("http://[::1]")->is_loopback());
    CHECK_FALSE(parse_url("http://127.0.0.1.example")->is_loopback());
}

TEST_CASE("a registry gets the login that it asks for, and the keeper of its blobs gets none") {
    for (const auto login : {ScriptedRegistry::Login::basic, ScriptedRegistry::Login::token}) {
        const ScriptedRegistry registry(login);
        check_says(ask_registry(registry.image()), "run `docker login " + registry.server.host() + '`');
        registry.store_login({{"auth", to_base64("ann:registry-word")}});
        const RegistryImage image = ask_registry(registry.image()).value();
        CHECK(image.digest == test_digest('a'));
        CHECK(image.id == test_digest('c'));
        CHECK(image.config == R"({"Cmd":["db"]})");
    }
    const ScriptedRegistry registry(ScriptedRegistry::Login::token);
    registry.store_login({{"identitytoken", "lasting-token"}});
    CHECK(ask_registry(registry.image())->id == test_digest('c'));
}

TEST_CASE("a digest that the registry does not say is worked out") {
    ScriptedRegistry registry;
    registry.script("manifests/1",
                    http_answer(200, R"({"config":{"digest":")" + test_digest('c') + R"("}})"));
    CHECK(ask_registry(registry.image())->digest ==
          "sha256:29fbf4e5e16b4bed26305aa258108d4f4c8b1554d0d56e9f430bc87c6f070792");
}

TEST_CASE("each bad answer of a registry is named, and only an outage may pass") {
    for (const auto& [part, answer, words, can_pass] :
         std::vector<std::tuple<std::string, std::string, std::string, bool>>{
             {"manifests", http_answer(404, ""), "has no image", false},
             {"manifests", http_answer(429, R"({"errors": [{"message": "slow down"}]})"), "429: slow down",
              true},
             {"manifests", http_answer(503, "<html>"), "status 503", true},
             {"manifests", "", "does not answer", true},
             {"manifests", http_answer(200, "<html>"), "not an OCI or Docker image", false},
             {"manifests", http_answer(200, R"({"manifests": []})"), "for linux/", false},
             {"manifests", http_answer(200, R"({"config": {"digest": "../x"}})"), "not an OCI", false},
             {"manifests", http_answer(401, "", "WWW-Authenticate: Bearer"), "is not HTTPS", false},
             {"moved", http_answer(302, "", "Location: /moved"), "redirects without end", false},
             {"moved", http_answer(302, "", "Location: file:///missing"), "is not HTTPS", false},
             {"moved", http_answer(200, "{}"), "not an OCI or Docker image", false}}) {
        ScriptedRegistry registry;
        registry.script(part, answer);
        const auto found = ask_registry(registry.image());
        check_says(found, words);
        CHECK(found.error().can_pass() == can_pass);
    }
}

TEST_CASE("an answer is asked for again once it is old, and a call that was stopped leaves none") {
    RecentAnswers<int> brief(0s);
    const auto next = [](const std::optional<int>& last) { return last.value_or(0) + 1; };
    CHECK(*brief.get("a", {}, next) == 1);
    check_says(brief.get("a", {}, [](const auto&) -> int { throw Error("away"); }), "away");
    CHECK(*brief.get("a", {}, next) == 2);

    RecentAnswers<int> lasting(1h);
    const std::stop_source stop;
    CHECK_THROWS((void)lasting.get("a", stop.get_token(), [&](const auto&) -> int {
        stop.request_stop();
        throw Error("cut");
    }));
    CHECK(*lasting.get("a", {}, next) == 1);
    CHECK(*lasting.get("a", {}, next) == 1);
}

} // namespace loops::sandbox
