#include "web/access.h"

#include "base/ids.h"
#include "base/secrets.h"

#include <arpa/inet.h>
#include <fmt/core.h>

namespace loops::web {
namespace {

std::string stored_token(const fs::path& file) {
    if (!fs::exists(file) || trim(read_file(file).value()).empty()) {
        write_file(file, random_token() + '\n', Durability::synced);
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read);
    }
    return std::string(trim(read_file(file).value()));
}

/// Unlike a name, an address cannot be pointed at this machine by somebody else's DNS.
bool is_address(const std::string& host) {
    in6_addr parsed{};
    return host.starts_with('[') && host.ends_with(']')
               ? inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &parsed) == 1
               : inet_pton(AF_INET, host.c_str(), &parsed) == 1;
}

/// Takes a time that depends on the length of `given` alone.
bool same_secret(std::string_view given, std::string_view secret) {
    volatile std::size_t difference = given.size() ^ secret.size();
    for (std::size_t i = 0; i < given.size(); ++i) {
        difference = difference | static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
    }
    return difference == 0;
}

std::string_view without_scheme(std::string_view url) {
    const std::size_t end = url.find("://");
    return end == std::string_view::npos ? url : url.substr(end + 3);
}

} // namespace

Access access_of(const Home& home, const Config& config) {
    Access access{std::string(trim(config.variable("LOOPS_TOKEN"))), "LOOPS_TOKEN",
                  host_part(config.settings.web_listen)};
    if (access.token.empty()) {
        access.token_source = home.state() / "token";
        access.token = stored_token(access.token_source);
    }
    remember_secret(access.token);
    for (const std::string& word : split(replace_all(config.variable("LOOPS_WEB_HOSTS"), " ", ","), ',')) {
        const std::string_view rest = without_scheme(word);
        access.hosts.push_back(host_part(rest.substr(0, rest.find('/'))));
    }
    std::erase(access.hosts, "");
    return access;
}

std::string host_part(std::string_view authority) {
    return lower(authority.substr(0, authority.ends_with(']') ? authority.size() : authority.rfind(':')));
}

Result<void> check_site(const Request& request, const Access& access) {
    const std::string authority = lower(request.header("host"));
    const std::string host = host_part(authority);
    const auto foreign = [](const char* header, const std::string& value) {
        return bad_input(fmt::format("the {} \"{}\" is not this server's; for a proxy, put its name in "
                                     "LOOPS_WEB_HOSTS in config/.env",
                                     header, one_line(value, 100)));
    };
    if (!one_of(host, "localhost", access.own_host) && !is_address(host) && !has(access.hosts, host)) {
        return foreign("Host", authority);
    }
    const std::string origin = lower(request.header("origin"));
    if (!origin.empty() && without_scheme(origin) != authority &&
        !has(access.hosts, host_part(without_scheme(origin)))) {
        return foreign("Origin", origin);
    }
    return {};
}

bool has_token(const Request& request, const Access& access) {
    const std::string_view scheme = "bearer ";
    const std::string value = request.header("authorization");
    return !access.token.empty() && lower(value.substr(0, scheme.size())) == scheme &&
           same_secret(trim(std::string_view(value).substr(scheme.size())), access.token);
}

} // namespace loops::web
