#pragma once

#include "dispatcher/world.h"

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

namespace loops::dispatcher {

/// The real clock, threads, runtimes and gateway. Its end waits for the workers.
class LiveWorld final : public World {
public:
    LiveWorld(const Home& home, const std::shared_ptr<const Config>& config, std::function<void()> wake);

    void reconfigure(const std::shared_ptr<const Config>& config);

    Time now() override { return wall_time(); }
    SteadyTime steady() override { return steady_time(); }
    Bytes free_space() override { return fs::space(home_.state()).available; }
    void run_aside(std::function<void()> work) override;
    void wake() override { wake_(); }
    std::shared_ptr<sandbox::Runtime> runtime(RuntimeKind kind) override;
    void open_gateway(const gateway::Grant& grant) override { gateway_.open(grant); }
    void close_gateway(const AttemptId& attempt) override { gateway_.close(attempt); }
    Result<HttpReply> call_model(const Payer& payer, const std::string& model, const std::string& body,
                                 const std::stop_token& stop) override {
        return gateway_.call(payer, model, body, stop);
    }

private:
    struct Thread {
        std::atomic<bool> ended = false;
        std::jthread thread;
    };

    Home home_;
    std::function<void()> wake_;
    gateway::Gateway gateway_;
    std::mutex mutex_; // Of the settings and the runtimes.
    Settings settings_;
    std::map<RuntimeKind, std::shared_ptr<sandbox::Runtime>> runtimes_;
    std::list<Thread> threads_; // Last, so that they end first.
};

} // namespace loops::dispatcher
