#include "base/json.h"
#include "forge/pull_request.h"

#include <doctest/doctest.h>

namespace loops::forge {
namespace {

Config forge_config() {
    Config config;
    config.variables = {{"GITHUB_TOKEN", "hub-token"}, {"GITLAB_TOKEN", "lab-token"}, {"OWN", "tea-token"}};
    config.settings.forges.insert(
        {{"hub.example.org", {ForgeKind::github}},
         {"lab.example.org", {ForgeKind::gitlab, "http://lab.example.org/lab/api/v4/"}},
         {"tea.example.org:3000", {ForgeKind::gitea, "", "OWN"}}});
    return config;
}

/// Gives its replies in order, and keeps what it was sent.
struct FakeForge {
    std::vector<HttpReply> replies;
    std::vector<HttpRequest> requests;
    bool is_draft = false;
    std::string earlier_base;

    Result<std::string> publish_to(const std::string& repo, const std::string& body = "Body") {
        Client client(*find_host(forge_config(), repo), [&](HttpRequest request) {
            requests.push_back(std::move(request));
            return Result<HttpReply>(replies.at(requests.size() - 1));
        });
        return guarded([&] {
            return publish(client, {"job/x", "main", "Title", body, is_draft, true, earlier_base})
                .value()
                .url;
        });
    }

    [[nodiscard]] std::string sent(std::size_t i, const char* key) const {
        return text_member(parse_json(requests.at(i).body).value(), key);
    }

    [[nodiscard]] std::string line(std::size_t i) const {
        return requests.at(i).method + ' ' + requests.at(i).url;
    }
};

HttpReply success(const std::string& body) { return {200, {}, body}; }

} // namespace

TEST_CASE("each spelling of a repository finds its API") {
    const auto place = [](const std::string& repo) {
        const auto host = find_host(forge_config(), repo);
        return host ? host->api_url + ' ' + host->project + ' ' + host->token : "none";
    };
    CHECK(place("git@github.com:o/r.git") == "https://api.github.com o/r hub-token");
    CHECK(place("https://hub.example.org:443/o/r/") == "https://hub.example.org/api/v3 o/r hub-token");
    CHECK(place("https://gitlab.com/g/sub/r.git") == "https://gitlab.com/api/v4 g/sub/r lab-token");
    CHECK(place("http://lab.example.org/lab/g/r") == "http://lab.example.org/lab/api/v4 g/r lab-token");
    CHECK(place("ssh://git@tea.example.org:2222/o/r") == "https://tea.example.org:3000/api/v1 o/r tea-token");
    CHECK(place("http://tea.example.org:3000/git/o/r") ==
          "https://tea.example.org:3000/git/api/v1 o/r tea-token");
    for (const char* other :
         {"https://tea.example.org/o/r", "https://github.com:8443/o/r", "/srv/github.com"}) {
        CHECK(place(other) == "none");
    }
    CHECK(contains(token_advice({}, "git@gitlab.example.org:g/r"),
                   R"(`forges: {"gitlab.example.org": {kind: gitlab}}`)"));
    CHECK(token_advice({}, "https://github.com/o/r") == "Add GITHUB_TOKEN=... to config/.env.");
}

TEST_CASE("GitHub: a request is opened, with a body that fits") {
    FakeForge forge{{success("[]"), success(R"({"html_url": "https://github.com/o/r/pull/1"})")}};
    std::string body;
    while (body.size() < 100'000) {
        body += "é";
    }
    CHECK(forge.publish_to("https://github.com/o/r", body).value() == "https://github.com/o/r/pull/1");
    CHECK(forge.line(0) ==
          "GET https://api.github.com/repos/o/r/pulls?state=open&head=o%3Ajob%2Fx&per_page=100&page=1");
    CHECK(forge.line(1) == "POST https://api.github.com/repos/o/r/pulls");
    CHECK(forge.requests[1].headers.at(0).second == "Bearer hub-token");
    Json sent = parse_json(forge.requests[1].body).value();
    CHECK(text_member(sent, "body").size() <= 65'536);
    CHECK(contains(text_member(sent, "body"), "é\n\n(Cut short"));
    sent.erase("body");
    CHECK(json_text(sent) == R"({"title":"Title","head":"job/x","base":"main"})");
}

TEST_CASE("GitLab: the open request is updated, and no line of the body is a command") {
    FakeForge forge{
        {success(R"([{"iid": 3, "source_branch": "job/x", "source_project_id": 2, "target_project_id": 1},
                                 {"iid": 4, "source_branch": "job/x", "source_project_id": 1, "target_project_id": 1}])"),
         success(R"({"web_url": "https://gitlab.com/4"})")}};
    CHECK(forge.publish_to("git@gitlab.com:g/s/r", "/close\n/merge").value() == "https://gitlab.com/4");
    const std::string requests = "https://gitlab.com/api/v4/projects/g%2Fs%2Fr/merge_requests";
    CHECK(forge.line(0) == "GET " + requests + "?state=opened&source_branch=job%2Fx&per_page=100&page=1");
    CHECK(forge.line(1) == "PUT " + requests + "/4");
    CHECK(contains(forge.sent(1, "description"), "\n /close\n /merge\n"));
}

TEST_CASE("Gitea: the open request is found on a later page") {
    FakeForge forge{
        {success(
             R"([{"id": 1, "number": 9, "head": {"ref": "job/x", "repo": {"id": 2}}, "base": {"repo": {"id": 1}}}])"),
         success(
             R"([{"id": 2, "number": 7, "head": {"ref": "job/x", "repo": {"id": 1}}, "base": {"repo": {"id": 1}}}])"),
         success("[]"), success(R"({"html_url": "https://tea.example.org/7"})")}};
    CHECK(forge.publish_to("https://tea.example.org:3000/o/r").value() == "https://tea.example.org/7");
    CHECK(forge.line(1).ends_with("page=2"));
    CHECK(forge.line(3) == "PATCH https://tea.example.org:3000/api/v1/repos/o/r/pulls/7");
    CHECK(forge.requests[2].headers.at(0).second == "token tea-token");
}

TEST_CASE("GitHub: only its own draft is marked ready, and a refusal to do so is a failure") {
    const auto listed = [](const std::string& body) {
        return success(
            R"([{"number": 1, "node_id": "PR_1", "draft": true, "head": {"ref": "job/x"}, "body": ")" + body +
            "\"}]");
    };
    const HttpReply updated = success(R"({"html_url": "https://github.com/o/r/pull/1"})");
    FakeForge by_hand{{listed("Body"), updated}};
    CHECK(by_hand.publish_to("https://github.com/o/r"));
    CHECK(by_hand.line(1).starts_with("PATCH"));

    FakeForge refusing{
        {listed("<!-- agent-loops: draft -->"), success(R"({"errors": [{"message": "Not yours"}]})")}};
    CHECK(contains(refusing.publish_to("https://github.com/o/r").error().message(), "Not yours"));
    CHECK(refusing.line(1) == "POST https://api.github.com/graphql");
}

TEST_CASE("GitHub: a request that cannot become a draft says so in its title, unless the fault will pass") {
    const HttpReply listed = success(R"([{"number": 1, "title": "Reworded", "head": {"ref": "job/x"}}])");
    FakeForge forge{.replies = {listed, success(R"({"errors": [{"type": "FORBIDDEN", "message": "No"}]})"),
                                success(R"({"html_url": "https://github.com/o/r/pull/1"})")},
                    .is_draft = true};
    CHECK(forge.publish_to("https://github.com/o/r"));
    CHECK(text_member(parse_json(forge.requests.at(2).body).value(), "title") == "Draft: Reworded");

    FakeForge limited{.replies = {listed, success(R"({"errors": [{"type": "RATE_LIMITED"}]})")},
                      .is_draft = true};
    CHECK(limited.publish_to("https://github.com/o/r").error().can_pass());
}

TEST_CASE("only our own part of a body is replaced, and only our own base") {
    const auto sent = [](const std::string& before, const std::string& base, const char* key) {
        const Json open{
            {"number", 1}, {"head", {{"ref", "job/x"}}}, {"base", {{"ref", base}}}, {"body", before}};
        FakeForge forge{.replies = {success(json_text(Json::array({open}))),
                                    success(R"({"html_url": "https://github.com/1"})")},
                        .earlier_base = "job/w"};
        forge.publish_to("https://github.com/o/r", "New <!-- agent-loops: end -->").value();
        return forge.sent(1, key);
    };
    const std::string ours =
        "<!-- agent-loops: begin -->\n\nNew <!-- \u2060agent-loops: end -->\n\n<!-- agent-loops: end -->";
    CHECK(sent("Mine\r\n<!-- agent-loops: begin -->Old<!-- agent-loops: end -->\r\nToo", "", "body") ==
          "Mine\r\n" + ours + "\r\nToo");
    CHECK(sent("<!-- agent-loops: begin -->Mine", "", "body") ==
          "<!-- agent-loops: begin -->Mine\n\n" + ours);
    CHECK(sent("", "job/w", "base") == "main");
    CHECK(sent("", "release", "base").empty());
}

TEST_CASE("a renamed repository is followed, but not to another host") {
    const auto moved = [](const std::string& place) { return HttpReply{301, {{"location", place}}}; };
    FakeForge forge{{moved("https://gitlab.com/api/v4/projects/7/merge_requests?page=1"), success("[]"),
                     success(R"({"web_url": "https://gitlab.com/4"})")}};
    CHECK(forge.publish_to("https://gitlab.com/g/r"));
    CHECK(forge.line(2) == "POST https://gitlab.com/api/v4/projects/7/merge_requests");

    FakeForge elsewhere{{moved("https://gitlab.com.example.org/api/v4/projects/7/merge_requests")}};
    CHECK(contains(elsewhere.publish_to("https://gitlab.com/g/r").error().message(), "301"));
}

TEST_CASE("a forge's times are read in any zone") {
    const auto read = [](const char* text) { return time_member({{"at", text}}, "at"); };
    CHECK(iso_time(read("2026-06-08T16:00:00+02:00")) == "2026-06-08T14:00:00Z");
    CHECK(read("2026-06-08T14:00:00.250Z") - read("2026-06-08T14:00:00Z") == 250ms);
    CHECK(read("soon") == Time{});
}

TEST_CASE("a refusal has the forge's words, and only a passing one is waited for") {
    const auto error_for = [](const HttpReply& reply) {
        return FakeForge{{reply}}.publish_to("https://github.com/o/r").error();
    };
    const Error denied = error_for({401, {}, R"({"message": "Bad credentials hub-token"})"});
    CHECK(contains(denied.message(), "401: Bad credentials [secret]\nCheck that GITHUB_TOKEN"));
    CHECK(denied.kind() == ErrorKind::failed);
    CHECK(error_for({502, {}, "<html>"}).kind() == ErrorKind::unavailable);
    CHECK(error_for({403, {{"x-ratelimit-remaining", "0"}}, "{}"}).kind() == ErrorKind::unavailable);
    CHECK(error_for({403, {}, R"({"message": "You have exceeded a secondary rate limit"})"}).can_pass());
    CHECK(contains(error_for(success("<html>")).message(), "api_url"));
}

} // namespace loops::forge
