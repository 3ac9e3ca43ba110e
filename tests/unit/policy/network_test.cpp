#include "policy/access/network.h"

#include <doctest/doctest.h>

using namespace loops;

namespace {

bool list_admits(const Strings& allow, const char* authority) {
    return policy::allows_host(allow, policy::parse_endpoint(authority, 443).value());
}

bool list_admits_address(const Strings& allow, const char* address, std::uint16_t port) {
    return policy::allows_address(allow, policy::parse_address(address).value(), port);
}

} // namespace

TEST_CASE("only global addresses are public, however they are written") {
    for (const std::string text :
         {"0.0.0.0",       "10.255.255.255",  "100.64.0.1",      "100.127.255.255", "127.0.0.1",
          "127.9.9.9",     "169.254.169.254", "172.16.0.0",      "172.31.255.255",  "192.0.0.192",
          "192.168.1.1",   "198.19.0.1",      "224.0.0.1",       "255.255.255.255", "::",
          "::1",           "::127.0.0.1",     "::ffff:10.0.0.1", "::ffff:7f00:1",   "64:ff9b::a00:1",
          "64:ff9b:1::1",  "2002:7f00:1::",   "2001::1",         "2001:db8::1",     "fc00::1",
          "fd00:ec2::254", "fe80::1",         "fec0::1",         "ff02::1"}) {
        CAPTURE(text);
        CHECK_FALSE(policy::is_public(policy::parse_address(text).value()));
    }
    for (const std::string text :
         {"1.1.1.1", "11.0.0.0", "100.63.255.255", "100.128.0.0", "172.15.255.255", "172.32.0.0",
          "223.255.255.255", "::ffff:8.8.8.8", "64:ff9b::808:808", "2001:4860::1", "2606:4700::1"}) {
        CAPTURE(text);
        CHECK(policy::is_public(policy::parse_address(text).value()));
    }
}

TEST_CASE("an address that is not public needs an entry with that very address and port") {
    CHECK(list_admits_address({}, "1.1.1.1", 443));
    CHECK(list_admits_address({"10.0.0.5:8080"}, "10.0.0.5", 8080));
    CHECK(list_admits_address({"10.0.0.5:8080"}, "::ffff:10.0.0.5", 8080));
    CHECK(list_admits_address({"[0:0::1]:80"}, "::1", 80));
    CHECK_FALSE(list_admits_address({"10.0.0.5:8080"}, "10.0.0.5", 8081));
    CHECK_FALSE(list_admits_address({"10.0.0.5", "*", "*:80"}, "10.0.0.5", 80));
    CHECK_FALSE(list_admits_address({"localhost:80"}, "127.0.0.1", 80));
}

TEST_CASE("an entry admits its host, on the web's ports unless it names one") {
    CHECK(list_admits({"Example.org"}, "EXAMPLE.org.:80"));
    CHECK_FALSE(list_admits({"example.org"}, "example.org:22"));
    CHECK_FALSE(list_admits({"example.org"}, "a.example.org"));
    CHECK_FALSE(list_admits({"example.org"}, "example.org.test"));
    CHECK(list_admits({"example.org:22"}, "example.org:22"));
    CHECK_FALSE(list_admits({"example.org:22"}, "example.org"));
    CHECK(list_admits({"*.example.org"}, "a.b.example.org"));
    CHECK_FALSE(list_admits({"*.example.org"}, "example.org"));
    CHECK_FALSE(list_admits({"*.example.org"}, "notexample.org"));
    CHECK(list_admits({"*"}, "example.org"));
    CHECK_FALSE(list_admits({"*"}, "example.org:25"));
}

TEST_CASE("the entry that a refusal offers admits what was refused") {
    for (const char* authority : {"example.org", "example.org:8443", "10.0.0.5:80", "[FD00::0:1]:443",
                                  "cafe:81", "a.b.", "[0::1].", "0::1."}) {
        CHECK(list_admits({policy::parse_endpoint(authority, 443)->entry()}, authority));
    }
    CHECK(policy::parse_endpoint("example.org:80", 443)->entry() == "example.org");
    CHECK(policy::parse_endpoint("[FD00::0:1]", 443)->entry() == "[fd00::1]:443");
}

TEST_CASE("a host is a plain name or an address, and nothing else") {
    for (const std::string text :
         {"", ":80", "a:", "a:0", "a:65536", "a:8x", "a b", "a;b", "$(a)", "u@a", "*", "*.a", "-a", "a..b",
          "a..", "[a]", "[fe80::1%eth0]:80", "a\n", "\xc3\xa9.org"}) {
        CAPTURE(text);
        CHECK_FALSE(policy::parse_endpoint(text, 80));
    }
    CHECK_FALSE(policy::parse_endpoint(std::string(254, 'a'), 80));
    CHECK_FALSE(policy::parse_endpoint(std::string("1.1.1.1\0a", 9), 80));
}
