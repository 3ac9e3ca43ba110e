#include "web/dashboard.h"

#include "base/log.h"
#include "web/listener.h"
#include "web/routes.h"

#include <cctype>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::web {
namespace {

/// Beside those that streams may hold.
constexpr std::size_t request_threads = 12;

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (const unsigned char byte : text) {
        encoded +=
            std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

void tell_how_to_sign_in(const std::string& host, int port, const Access& access) {
    const bool is_any = one_of(host, "0.0.0.0", "[::]");
    const std::string url = fmt::format("http://{}:{}/", is_any ? "127.0.0.1" : host, port);
    log_info(fmt::format("the dashboard is at {}; sign in with the token in {}", url, access.token_source));
    if (isatty(STDERR_FILENO) != 0) {
        // Past the log, which would mask it.
        (void)write_all(STDERR_FILENO,
                        fmt::format("\n  {}#token={}\n\n", url, percent_encoded(access.token)));
    }
    if (!one_of(host, "localhost", "[::1]") && !host.starts_with("127.")) {
        log_warning(
            "web.listen is not loopback, so the token may cross the network unencrypted; see docs/api.md");
    }
}

} // namespace

struct Dashboard::Site {
    std::string address;
    Access access;
    Streams streams;
    std::optional<Listener> listener;

    ~Site() { streams.close(); }
};

Dashboard::Dashboard(Home home) : home_(std::move(home)) {}

Dashboard::~Dashboard() = default;

void Dashboard::follow(const Config& config) {
    const std::string& address = config.settings.web_listen;
    if (address.empty()) {
        site_.reset();
        return;
    }
    const auto followed = guarded([&] {
        const Access access = access_of(home_, config);
        const std::string& host = access.own_host;
        if (site_ && site_->address == address && site_->access == access) {
            return;
        }
        // A port that the system chose is kept when only the access has changed.
        const int port = site_ && site_->address == address ? site_->listener->port()
                                                            : std::stoi(address.substr(host.size() + 1));
        site_.reset();
        auto site = std::make_unique<Site>();
        site->address = address;
        site->access = access;
        Site& own = *site;
        const Listener::Handler handler{[&own](const Request& head) { return has_token(head, own.access); },
                                        [this, &own](const Request& request) {
                                            return respond(request, home_, own.access, own.streams);
                                        }};
        site->listener.emplace(host.starts_with('[') ? host.substr(1, host.size() - 2) : host, port,
                               Streams::most_open + request_threads, handler);
        site_ = std::move(site);
        tell_how_to_sign_in(host, site_->listener->port(), access);
    });
    if (!followed) {
        site_.reset();
        log_warning(
            fmt::format("there is no dashboard or API: {}. Work goes on; give web.listen another port in "
                        "config/loops.yaml",
                        followed.error().message()));
    }
}

} // namespace loops::web
