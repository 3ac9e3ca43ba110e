#pragma once

#include "model/config.h"
#include "model/home.h"

#include <memory>

namespace loops::web {

/// The pages and the API, served beside the dispatcher.
class Dashboard {
public:
    explicit Dashboard(Home home);
    ~Dashboard();

    /// Starts, moves or stops the server as the settings say, and logs how to sign in. A failure is only
    /// a warning, and the next call tries again.
    void follow(const Config& config);

private:
    struct Serving;

    Home home_;
    std::unique_ptr<Serving> serving_;
};

} // namespace loops::web
