#include "guest/network.h"

#include "base/files.h"
#include "base/process.h"
#include "sandbox/transfer/pod_side.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <poll.h>
#include <set>

namespace loops::guest {
namespace {

/// Those that are up, but for loopback.
std::set<std::string> open_interfaces() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) {
        throw system_failure("cannot list the network's interfaces");
    }
    std::set<std::string> names;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
        if ((each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
            names.emplace(each->ifa_name);
        }
    }
    freeifaddrs(first);
    return names;
}

struct KnownServer {
    std::string words;
    std::string ip;
    int port = 0;
};

/// Each is sure to listen, so that a failure to reach it means something.
std::vector<KnownServer> servers_of_cluster() {
    Environment env = own_environment();
    if (env["KUBERNETES_SERVICE_HOST"].empty()) {
        return {};
    }
    std::vector<KnownServer> servers{
        {"the API server", env["KUBERNETES_SERVICE_HOST"], std::stoi(env["KUBERNETES_SERVICE_PORT"])},
        {"its node", env[sandbox::node_address_variable], 10250}};
    for (const std::string& line : split(read_file("/etc/resolv.conf").value_or(""), '\n')) {
        if (const Strings words = split(single_spaced(line), ' ');
            words.size() > 1 && words[0] == "nameserver") {
            servers.push_back({"a name server", words[1], 53});
        }
    }
    return servers;
}

Fd begin_connecting(const KnownServer& server) {
    // An IPv4 address is not mapped into IPv6, which a node may have turned off.
    sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(server.port))};
    sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = four.sin_port};
    const bool is_four = inet_pton(AF_INET, server.ip.c_str(), &four.sin_addr) == 1;
    if (!is_four && inet_pton(AF_INET6, server.ip.c_str(), &six.sin6_addr) != 1) {
        return {};
    }
    Fd connection(socket(is_four ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int result = is_four ? connect(connection.get(), reinterpret_cast<sockaddr*>(&four), sizeof four)
                               : connect(connection.get(), reinterpret_cast<sockaddr*>(&six), sizeof six);
    return result == 0 || errno == EINPROGRESS ? std::move(connection) : Fd();
}

std::string first_reached(const std::vector<KnownServer>& servers) {
    std::vector<Fd> connections;
    std::ranges::transform(servers, std::back_inserter(connections), begin_connecting);
    const SteadyTime deadline = steady_time() + 2s;
    for (std::size_t at = 0; at < servers.size(); ++at) {
        pollfd wait{connections[at].get(), POLLOUT, 0};
        const auto left = static_cast<int>(std::max<Duration>(deadline - steady_time(), 0s).count());
        if (connections[at] && poll(&wait, 1, left) > 0 && wait.revents == POLLOUT) {
            return servers[at].words + " at " + servers[at].ip;
        }
    }
    return "";
}

} // namespace

std::string way_out() {
    const std::set<std::string> interfaces = open_interfaces();
    if (interfaces.empty()) {
        return "";
    }
    const std::vector<KnownServer> servers = servers_of_cluster();
    return servers.empty() ? "the interface " + *interfaces.begin() : first_reached(servers);
}

void remove_interfaces() {
    const Fd kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
    for (const std::string& name : open_interfaces()) {
        const auto index = static_cast<int>(if_nametoindex(name.c_str()));
        // A physical one cannot be deleted, and stays down. The kernel has done each when `send` returns.
        for (const std::uint16_t change : {RTM_SETLINK, RTM_DELLINK}) {
            const struct {
                nlmsghdr head;
                ifinfomsg link;
            } request{{.nlmsg_len = sizeof request, .nlmsg_type = change, .nlmsg_flags = NLM_F_REQUEST},
                      {.ifi_index = index, .ifi_change = IFF_UP}};
            send(kernel.get(), &request, sizeof request, 0);
        }
    }
}

} // namespace loops::guest
