#include "dispatcher/service_manager.h"

#include "base/process.h"

#include <cstddef>
#include <sys/socket.h>
#include <sys/un.h>

namespace loops::dispatcher {

ServiceManager::ServiceManager() : address_(own_environment()["NOTIFY_SOCKET"]) {
    for (const char* name : {"NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"}) {
        unsetenv(name); // NOLINT(concurrency-mt-unsafe)
    }
    if (address_.starts_with('@')) {
        address_[0] = '\0'; // The abstract namespace.
    }
    if (!address_.empty() && address_.size() <= sizeof(sockaddr_un::sun_path)) {
        socket_ = Fd(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    }
}

void ServiceManager::tell(std::string_view state) const {
    if (!socket_) {
        return;
    }
    sockaddr_un address{.sun_family = AF_UNIX};
    address_.copy(address.sun_path, address_.size());
    sendto(socket_.get(), state.data(), state.size(), MSG_NOSIGNAL, reinterpret_cast<sockaddr*>(&address),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + address_.size()));
}

} // namespace loops::dispatcher
