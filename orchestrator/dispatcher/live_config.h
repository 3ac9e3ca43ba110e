#pragma once

#include "model/config.h"
#include "model/home.h"

#include <memory>

namespace loops::dispatcher {

/// The settings in force. After a broken edit the last good ones stay; for a role, only that role's.
class LiveConfig {
public:
    /// Throws if they are broken from the start.
    explicit LiveConfig(const Home& home);

    [[nodiscard]] const std::shared_ptr<const Config>& current() const { return config_; }

    /// Reads the files again if any has changed. True if there are new settings in force.
    bool reload();

    /// Why the files as they are now are not in force, or "".
    [[nodiscard]] const std::string& fault() const { return fault_; }

private:
    void load();

    const Home& home_;
    std::string stamp_;
    std::string fault_;
    std::shared_ptr<const Config> config_;
};

} // namespace loops::dispatcher
