#pragma once

#include "gateway/gateway.h"
#include "sandbox/runtime.h"

namespace loops::dispatcher {

/// What the dispatcher needs from outside the home's files. Tests replace it. Thread-safe.
class World {
public:
    virtual ~World() = default;

    virtual Time now() = 0;
    virtual SteadyTime steady() = 0;
    virtual Bytes free_space() = 0;

    /// Runs `work` apart from the dispatcher's thread, and then wakes the dispatcher.
    virtual void run_aside(std::function<void()> work) = 0;
    virtual void wake() = 0;

    virtual std::shared_ptr<sandbox::Runtime> runtime(RuntimeKind kind) = 0;

    virtual void open_gateway(const gateway::Grant& grant) = 0;
    virtual void close_gateway(const AttemptId& attempt) = 0;
    virtual Result<HttpReply> call_model(const Payer& payer, const std::string& model,
                                         const std::string& body, const std::stop_token& stop) = 0;
};

} // namespace loops::dispatcher
