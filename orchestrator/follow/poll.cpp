#include "follow/poll.h"

#include "upstream/remote.h"

namespace loops::follow {

Poll::Poll(const Home& home, const Config& config, board::Board& board, const std::string& repo,
           forge::PollMemory* memory, std::stop_token stop)
    : home(home), config(config), board(board), repo(repo), stop(std::move(stop)),
      client_(upstream::forge_of(config, repo, home.mirror({.repo = repo})),
              forge::live_transport(this->stop), memory),
      api_(forge::api_of(client_)) {}

const std::string& Poll::own_login() {
    if (!own_login_) {
        own_login_ = api_->own_login();
    }
    return *own_login_;
}

bool Poll::may_write(const ForgeUser& user) {
    if (!writers_.contains(user.login)) {
        // An account that is gone has no name, or one that stands for all such accounts.
        writers_.emplace(user.login, user.id > 0 && !user.login.empty() && api_->may_write(user));
    }
    return writers_.at(user.login);
}

policy::ForgeNews Poll::conversation(const forge::Topic& topic) {
    policy::ForgeNews news{.own_login = own_login(), .comments = api_->comments(topic)};
    std::ranges::stable_sort(news.comments, {}, &ForgeComment::at);
    return news;
}

} // namespace loops::follow
