#pragma once

#include "base/files.h"

namespace loops::dispatcher {

/// Reports to systemd, or to whatever else set $NOTIFY_SOCKET. With no such variable it does nothing.
class ServiceManager {
public:
    /// Takes the variables out of the environment, so make it before any thread or child.
    ServiceManager();

    /// "READY=1". Never waits.
    void tell(std::string_view state) const;

private:
    std::string address_;
    Fd socket_;
};

} // namespace loops::dispatcher
