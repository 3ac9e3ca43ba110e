#pragma once

#include "board/outbox.h"
#include "model/config.h"
#include "model/home.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace loops::notify {

/// Delivers one receiver's deliveries in order, on a thread and a connection of its own. A delivery leaves
/// the outbox only after it was taken, so a crash may repeat one but loses none.
class Sender {
public:
    Sender(Home home, std::string key, std::shared_ptr<const Config> config);

    /// There is a new delivery.
    void wake();
    /// Also ends a back-off. The settings must still have this receiver.
    void reconfigure(std::shared_ptr<const Config> config);
    /// Returns once there is nothing to deliver, a try has failed, or the deadline has come.
    void wait_until_idle(SteadyTime deadline);

private:
    void run(const std::stop_token& stop);
    void deliver_all(const Config& config, const std::stop_token& stop);

    Home home_;
    std::string key_;
    std::optional<board::Board> board_; // For the thread alone, as is `failures_`.
    int failures_ = 0;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::shared_ptr<const Config> config_;
    bool has_news_ = true;
    bool resting_ = false;
    SteadyTime retry_at_; // Unset unless it backs off.
    std::jthread thread_;
};

} // namespace loops::notify
