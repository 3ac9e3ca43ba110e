#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stop_token>

namespace loops::net {

/// An amount that threads borrow from, waiting their turn when it runs out.
class Quota {
public:
    struct GiveBack {
        std::uint64_t amount = 0;

        void operator()(Quota* quota) const {
            const std::scoped_lock lock(quota->mutex_);
            quota->left_ += amount;
            quota->returned_.notify_all();
        }
    };
    using Share = std::unique_ptr<Quota, GiveBack>;

    explicit Quota(std::uint64_t amount) : left_(amount) {}

    /// Null if `stop` came first.
    Share take(std::uint64_t amount, const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        if (!returned_.wait(lock, stop, [&] { return left_ >= amount; }) || stop.stop_requested()) {
            return {nullptr, GiveBack{0}};
        }
        left_ -= amount;
        return {this, GiveBack{amount}};
    }

private:
    std::mutex mutex_;
    std::condition_variable_any returned_;
    std::uint64_t left_;
};

} // namespace loops::net
