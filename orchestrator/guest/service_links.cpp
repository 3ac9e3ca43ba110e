#include "guest/service_links.h"

#include "guest/service_folder.h"
#include "sandbox/service_plan.h"

namespace loops::guest {

Environment ServiceLinks::unproxied(Environment env) const {
    for (const Service& service : services_) {
        for (const char* variable : {"NO_PROXY", "no_proxy"}) {
            Strings hosts = service.aliases;
            hosts.insert(hosts.begin(), service.name);
            env[variable] += (env[variable].empty() ? "" : ",") + join(hosts, ",");
        }
    }
    return env;
}

std::optional<ServiceLinks::Trouble> ServiceLinks::trouble_of(const std::string& name) const {
    using enum ServiceFolder::Mark;
    const ServiceFolder folder(name);
    const auto ending = are_ready_ ? sandbox::Ending::service_ended : sandbox::Ending::service_unready;
    // Its container was started ahead of this one, and takes only a moment to claim its folder.
    const bool is_gone = folder.has(alive) ? folder.is_deserted() : steady_time() - began_ > 30s;
    if (folder.has(stopped)) {
        return Trouble{sandbox::Ending::signalled};
    }
    if (folder.has(failure)) {
        return Trouble{ending, name, folder.text(failure)};
    }
    return is_gone ? std::optional(Trouble{ending, name, "was killed"}) : std::nullopt;
}

std::optional<ServiceLinks::Trouble> ServiceLinks::look() {
    for (const Service& service : services_) {
        if (auto trouble = trouble_of(service.name)) {
            return trouble;
        }
    }
    are_ready_ = are_ready_ || std::ranges::all_of(services_, [](const Service& service) {
                     return ServiceFolder(service.name).has(ServiceFolder::Mark::ready);
                 });
    if (!are_ready_) {
        return std::nullopt;
    }
    // Where two want the same port of 127.0.0.1, one that asked for it goes first.
    for (const Service& service : services_) {
        for (const auto& [outer, inner] : service.ports) {
            link({"127.0.0.1", outer}, ServiceFolder(service.name).socket(inner));
        }
    }
    for (std::size_t index = 0; index < services_.size(); ++index) {
        const ServiceFolder folder(services_[index].name);
        for (const int port : folder.ports()) {
            link({sandbox::service_address(index), port}, folder.socket(port));
            if (services_[index].ports.empty()) {
                link({"127.0.0.1", port}, folder.socket(port));
            }
        }
    }
    return std::nullopt;
}

void ServiceLinks::link(const TcpAddress& address, const fs::path& socket) {
    if (linked_.insert(address).second) {
        forwarder_.carry(address, socket);
    }
}

} // namespace loops::guest
