#include "notify/sender.h"

#include "base/log.h"
#include "notify/receivers.h"
#include "policy/changes.h"

#include <fmt/core.h>

namespace loops::notify {

Sender::Sender(Home home, std::string key, std::shared_ptr<const Config> config)
    : home_(std::move(home)), key_(std::move(key)), config_(std::move(config)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Sender::wake() {
    const std::scoped_lock lock(mutex_);
    has_news_ = has_news_ || retry_at_ == SteadyTime{};
    changed_.notify_all();
}

void Sender::reconfigure(std::shared_ptr<const Config> config) {
    const std::scoped_lock lock(mutex_);
    config_ = std::move(config);
    has_news_ = true;
    changed_.notify_all();
}

void Sender::wait_until_idle(SteadyTime deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline,
                        [this] { return retry_at_ != SteadyTime{} || (resting_ && !has_news_); });
}

void Sender::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        has_news_ = resting_ = false;
        const auto config = config_;
        lock.unlock();
        const auto delivered = guarded([&] { deliver_all(*config, stop); });
        if (!delivered && !stop.stop_requested() && ++failures_ == 1) {
            log_warning(fmt::format("notices wait for {}: {}", receiver_name(key_, config->settings),
                                    delivered.error().message()));
        }
        lock.lock();
        resting_ = true;
        retry_at_ =
            delivered ? SteadyTime{} : steady_time() + 50ms + policy::backoff(failures_, config->settings);
        changed_.notify_all();
        changed_.wait_until(lock, stop, delivered ? steady_time() + 1h : retry_at_,
                            [this] { return has_news_; });
        retry_at_ = {};
    }
}

void Sender::deliver_all(const Config& config, const std::stop_token& stop) {
    board::Outbox outbox(board_ ? *board_ : board_.emplace(home_.database()));
    const Receiver& receiver = *std::ranges::find(config.settings.notify, key_, receiver_key);
    for (auto delivery = outbox.next(key_); delivery && !stop.stop_requested();
         delivery = outbox.next(key_)) {
        if (auto sent = deliver(receiver, *delivery, home_, config, stop); !sent) {
            if (!stop.stop_requested()) {
                outbox.note_failure(delivery->serial, sent.error().message());
            }
            throw Error(sent.error());
        }
        outbox.remove(delivery->serial);
        failures_ = 0;
    }
}

} // namespace loops::notify
