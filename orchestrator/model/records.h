#pragma once

#include "model/common.h"
#include "model/hold.h"

namespace loops::inline model {

/// A move of a job or task from one state to another.
struct HistoryEntry {
    std::int64_t serial = 0;
    JobId job;
    TaskId task;      // "" for a move of the job.
    std::string from; // "" when it was created.
    std::string to;
    std::string reason;
    Time at;
};

struct Comment {
    std::int64_t serial = 0;
    JobId job;
    TaskId task; // "" for all of the job's tasks.
    std::string author = "human";
    std::string body;
    Time at;
};

enum class IncidentKind : std::uint8_t {
    refused_host, // The subject is what `loops allow` takes.
    refused_call, // A model request that the role may not make.
    provider,     // The attempt's latest model call failed through the provider's fault.
    budget,       // A cap was reached. The subject is the id of its job or task.
    day_budget,
    denied,       // Safe mode refused a command or a task.
    unanswerable, // The model refused its latest request, or the provider fails on that one alone.
};
constexpr auto enum_names(IncidentKind) {
    return names("refused_host", "refused_call", "provider", "budget", "day_budget", "denied",
                 "unanswerable");
}

/// Something that the gateway saw happen to an attempt.
struct Incident {
    AttemptId attempt;
    IncidentKind kind = IncidentKind::refused_host;
    std::string subject;
    Hold why;
    Time at;
};

enum class PauseCause : std::uint8_t {
    rate_limit,
    overloaded,
    unreachable,
    bad_key,
    no_credit,
    unknown_model,
    day_budget,
    account, // Something else about the account that only its owner can mend.
};
constexpr auto enum_names(PauseCause) {
    return names("rate_limit", "overloaded", "unreachable", "bad_key", "no_credit", "unknown_model",
                 "day_budget", "account");
}

/// Holds the work that needs a model. After `until` one attempt may probe; a good reply ends it.
struct Pause {
    std::string subject; // PROVIDER, PROVIDER/MODEL, or "" for every model.
    PauseCause cause = PauseCause::rate_limit;
    std::string reason;
    int failures = 0; // In a row.
    Time since;
    Time until;

    [[nodiscard]] bool covers(const std::string& model) const {
        return subject.empty() || model == subject ||
               (!contains(subject, "/") && model.starts_with(subject + '/'));
    }
};

} // namespace loops::inline model
