#include "web/dashboard.h"

#include "base/log.h"
#include "web/listener.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::web {
namespace {

void tell_how_to_sign_in(const std::string& host, int port, const Access& access) {
    const bool is_any = one_of(host, "0.0.0.0", "[::]");
    const std::string url = fmt::format("http://{}:{}/", is_any ? "127.0.0.1" : host, port);
    log_info(fmt::format("the dashboard is at {}; sign in with the token in {}", url, access.token_source));
    if (isatty(STDERR_FILENO) != 0) {
        // This bypasses the log, which would mask the token.
        (void)write_all(STDERR_FILENO, fmt::format("\n  {}#token={}\n\n", url, url_encode(access.token)));
    }
    if (!one_of(host, "localhost", "[::1]") && !host.starts_with("127.")) {
        log_warning(
            "web.listen is not loopback, so the token may cross the network unencrypted; see docs/api.md");
    }
}

} // namespace

struct Dashboard::Serving {
    std::string address;
    Access access;
    Streams streams;
    std::optional<net::Server> listener;

    ~Serving() { streams.close(); }
};

Dashboard::Dashboard(Home home) : home_(std::move(home)) {}

Dashboard::~Dashboard() = default;

void Dashboard::follow(const Config& config) {
    const std::string& address = config.settings.web_listen;
    if (address.empty()) {
        serving_.reset();
        return;
    }
    const auto followed = guarded([&] {
        const Access access = access_of(home_, config);
        const std::string& host = access.own_host;
        if (serving_ && serving_->address == address && serving_->access == access) {
            return;
        }
        // A port that the system chose is kept when only the access has changed.
        const int port = serving_ && serving_->address == address
                             ? serving_->listener->port()
                             : std::stoi(address.substr(host.size() + 1));
        serving_.reset();
        auto serving = std::make_unique<Serving>();
        serving->address = address;
        serving->access = access;
        serving->listener.emplace(host.starts_with('[') ? host.substr(1, host.size() - 2) : host, port,
                                  web_service(home_, serving->access, serving->streams));
        serving_ = std::move(serving);
        tell_how_to_sign_in(host, serving_->listener->port(), access);
    });
    if (!followed) {
        serving_.reset();
        log_warning("there is no dashboard or API: " + followed.error().message() +
                    ". Work goes on; give web.listen another port in config/loops.yaml");
    }
}

} // namespace loops::web
