#pragma once

#include "board/board.h"
#include "forge/api.h"
#include "model/home.h"
#include "policy/follow/news.h"

namespace loops::follow {

/// One look at one repository. Its calls throw as the forge's do.
class Poll {
public:
    Poll(const Home& home, const Config& config, board::Board& board, const std::string& repo,
         forge::PollMemory* memory, std::stop_token stop);

    const Home& home;
    const Config& config;
    board::Board& board;
    const std::string repo;
    const std::stop_token stop;

    [[nodiscard]] forge::Api& api() const { return *api_; }
    const std::string& own_login();
    /// Asked once in a poll, so rights that are taken away count from the next.
    bool may_write(const ForgeUser& user);

    /// A topic's comments, oldest first, with nothing yet known of their authors.
    policy::ForgeNews conversation(const forge::Topic& topic);

private:
    forge::Client client_;
    std::unique_ptr<forge::Api> api_;
    std::optional<std::string> own_login_;
    std::map<std::string, bool> writers_;
};

/// Reads what is new for the job, acts on it, and posts what is due.
void follow_job(Poll& poll, const JobId& id);

} // namespace loops::follow
