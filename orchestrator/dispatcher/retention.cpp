#include "dispatcher/retention.h"

#include "base/log.h"
#include "upkeep/gc.h"

namespace loops::dispatcher {
namespace {

constexpr int polls_between_collections = 20;

void apply_retention(const Home& home, const Config& config, const std::stop_token& stop) {
    board::Board board(home.database());
    const auto collected = upkeep::collect_garbage(home, config, board,
                                                   {wall_time() - config.settings.keep_results, false, stop});
    for (const auto& removal : collected.removed) {
        log_info("pruned " + removal.what);
    }
    for (const std::string& failure : collected.failures) {
        log_warning("keep_results: " + failure);
    }
}

} // namespace

std::jthread start_retention(const Home& home, const std::shared_ptr<const Config>& config) {
    const Settings& settings = config->settings;
    if (settings.keep_results == 0s) {
        return {};
    }
    return std::jthread([home, config, interval = polls_between_collections * settings.poll_interval](
                            const std::stop_token& stop) {
        while (sleep_unless_stopped(interval, stop)) {
            if (const auto applied = guarded([&] { apply_retention(home, *config, stop); }); !applied) {
                log_warning("keep_results: " + applied.error().message());
            }
        }
    });
}

} // namespace loops::dispatcher
