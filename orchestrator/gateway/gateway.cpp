#include "gateway/gateway.h"

#include "gateway/attempt_server.h"
#include "gateway/model_call.h"

#include <malloc.h>

namespace loops::gateway {

struct Gateway::Parts {
    Parts(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change)
        : meter(home, std::move(config), std::move(on_change)) {}

    Meter meter;
    std::mutex mutex;
    std::map<AttemptId, std::shared_ptr<AttemptServer>> servers;
};

Gateway::Gateway(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change)
    : parts_(std::make_unique<Parts>(home, std::move(config), std::move(on_change))) {
    parts_->meter.charge_leftovers();
}

Gateway::~Gateway() = default;

void Gateway::reconfigure(std::shared_ptr<const Config> config) {
    parts_->meter.reconfigure(std::move(config));
}

void Gateway::open(const Grant& grant) {
    const std::scoped_lock lock(parts_->mutex);
    if (!parts_->servers.contains(grant.payer.attempt)) {
        parts_->servers.emplace(grant.payer.attempt, std::make_shared<AttemptServer>(parts_->meter, grant));
    }
}

void Gateway::close(const AttemptId& attempt) {
    std::unique_lock lock(parts_->mutex);
    const auto found = parts_->servers.find(attempt);
    if (found == parts_->servers.end()) {
        return;
    }
    // The server stays listed until it is shut, so that a second caller waits too.
    const std::shared_ptr<AttemptServer> server = found->second;
    lock.unlock();
    server->shut();
    lock.lock();
    std::erase_if(parts_->servers, [&](const auto& entry) { return entry.second == server; });
    if (parts_->servers.empty()) {
        malloc_trim(0); // Without this, an idle daemon would keep the memory of its largest requests.
    }
}

Result<HttpReply> Gateway::call(const Payer& payer, const std::string& model, const std::string& body,
                                const std::stop_token& stop) {
    const CallRequest call{.payer = payer, .model = model, .body = body, .stop = stop};
    return guarded([&] { return reply_of(make_own_call(parts_->meter, call)).value(); });
}

} // namespace loops::gateway
