#pragma once

#include "notify/notice_rules.h"
#include "notify/sender.h"

namespace loops::notify {

/// Turns what happens on the board into deliveries, and keeps a sender for each receiver. For one thread.
class Notifier {
public:
    Notifier(Home home, const std::shared_ptr<const Config>& config);

    void reconfigure(const std::shared_ptr<const Config>& config);

    /// Posts what is new, in the transaction that marks it as told. True if the board's page is to change.
    bool post_news(board::Board& board, const FileProblems& files, Time now);

    /// Gives the senders until `deadline` to deliver what they can.
    void flush(SteadyTime deadline);

private:
    bool is_time_to_review(const FileProblems& files, Time now);

    Home home_;
    std::shared_ptr<const Config> config_;
    OpenWork work_;
    std::map<std::string, Sender> senders_;
    bool receivers_changed_ = true;
    Time reviewed_at_;
    Strings reviewed_keys_; // Of the problems that are no card's.
};

} // namespace loops::notify
