#include "gateway/gateway.h"

#include "gateway/door.h"
#include "gateway/model_call.h"

#include <malloc.h>

namespace loops::gateway {

struct Gateway::Parts {
    Parts(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change)
        : books(home, std::move(config), std::move(on_change)) {}

    Books books;
    std::mutex mutex;
    std::map<AttemptId, std::shared_ptr<Door>> doors;
};

Gateway::Gateway(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change)
    : parts_(std::make_unique<Parts>(home, std::move(config), std::move(on_change))) {
    parts_->books.charge_leftovers();
}

Gateway::~Gateway() = default;

void Gateway::reconfigure(std::shared_ptr<const Config> config) {
    parts_->books.reconfigure(std::move(config));
}

void Gateway::open(const Grant& grant) {
    const std::scoped_lock lock(parts_->mutex);
    if (!parts_->doors.contains(grant.payer.attempt)) {
        parts_->doors.emplace(grant.payer.attempt, std::make_shared<Door>(parts_->books, grant));
    }
}

void Gateway::close(const AttemptId& attempt) {
    std::unique_lock lock(parts_->mutex);
    const auto found = parts_->doors.find(attempt);
    if (found == parts_->doors.end()) {
        return;
    }
    // It stays listed until it is shut, so that a second caller waits too.
    const std::shared_ptr<Door> door = found->second;
    lock.unlock();
    door->shut();
    lock.lock();
    std::erase_if(parts_->doors, [&](const auto& entry) { return entry.second == door; });
    if (parts_->doors.empty()) {
        malloc_trim(0); // Or an idle daemon would keep the memory of its largest requests.
    }
}

Result<HttpReply> Gateway::call(const Payer& payer, const std::string& model, const std::string& body,
                                const std::stop_token& stop) {
    return guarded([&] {
        return reply_of(
                   make_own_call(parts_->books, {.payer = payer, .model = model, .body = body, .stop = stop}))
            .value();
    });
}

} // namespace loops::gateway
