#pragma once

// Safe mode's question to a model, and what its answer means.

#include "base/enums.h"
#include "base/http.h"
#include "model/config.h"
#include "model/spend.h"

namespace loops::safe_mode {

constexpr Bytes max_screened_size = 64 * kib;
constexpr Duration longest_screening = 2min;

enum class Screened : std::uint8_t { command, task };
constexpr auto enum_names(Screened) { return names("command", "task"); }

/// The model only chooses among these, so none of its own words can reach a sandbox.
enum class Verdict : std::uint8_t {
    allow,
    credentials,
    leak,
    remote_code,
    destruction,
    publishing,
    evasion,
    // The rest are not the model's to give.
    too_long,
    none,
};
constexpr auto enum_names(Verdict) {
    return names("allow", "credentials", "leak", "remote_code", "destruction", "publishing", "evasion",
                 "too_long", "none");
}

/// Fails as `Gateway::call` does.
using AskModel = std::function<Result<HttpReply>(const Payer& payer, const std::string& model,
                                                 const std::string& body, const std::stop_token& stop)>;

/// Screens texts at the cost of one attempt.
struct Screener {
    const Config& config;
    Payer payer;
    AskModel ask;
    std::stop_token stop;

    /// Fails only on provider trouble, a cap or `stop`. Any other lack of an answer is `Verdict::none`.
    [[nodiscard]] Result<Verdict> judge(Screened kind, const std::string& text) const;
};

/// For the card and the agent. `name` is the command, or the task's title.
std::string denial_reason(Screened kind, const std::string& name, Verdict verdict);

/// What the screening model is shown of a task.
std::string screened_text(const TaskSpec& task);

/// Removes the tasks that are denied or that need one that is. Gives the reasons for the first few.
Strings remove_denied(std::vector<TaskSpec>& tasks, const std::vector<Verdict>& verdicts);

} // namespace loops::safe_mode
