#include "base/outer_proxy.h"

#include <doctest/doctest.h>

namespace loops {

TEST_CASE("the machine's proxy is chosen by port, and passed by for the hosts in no_proxy") {
    const Environment env{
        {"HTTPS_PROXY", "secure"}, {"http_proxy", "plain"}, {"no_proxy", "Near.example, .lan,,*.corp"}};
    CHECK(outer_proxy_for(env, "far.example", 443) == "secure");
    CHECK(outer_proxy_for(env, "notnear.example", 80) == "plain");
    for (const char* host : {"near.example", "a.near.example", "git.lan", "git.corp"}) {
        CHECK_MESSAGE(outer_proxy_for(env, host, 443).empty(), host);
    }
    CHECK(outer_proxy_for({{"https_proxy", "secure"}, {"NO_PROXY", "*"}}, "far.example", 443).empty());
}

} // namespace loops
