#include "attempts/littleclip.h"

#include "base/secrets.h"
#include "board/ledger.h"
#include "formats/littleclip.h"
#include "policy/budget.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::attempts {
namespace {

constexpr Bytes agent_output_size = 256 * kib;
constexpr Bytes agent_message_size = 16 * kib;
constexpr Usd rounding_error = 1e-9;

std::optional<Explanation> exhaustion(const policy::Account& account) {
    const auto& [kind, id, cap, spent, reserved] = account;
    const bool in_usd = cap.usd && spent.usd + rounding_error >= *cap.usd;
    const bool in_tokens = cap.tokens && spent.usage.total() >= *cap.tokens;
    if (!in_usd && !in_tokens) {
        return std::nullopt;
    }
    const std::string reason =
        fmt::format("the {}'s budget of {} is reached: {} spent", name_of(kind),
                    in_usd ? usd_text(cap.usd.value_or(0)) : fmt::format("{} tokens", cap.tokens.value_or(0)),
                    in_usd ? usd_text(spent.usd) : std::to_string(spent.usage.total()));
    if (kind == policy::CapKind::day) {
        return Explanation{fmt::format(
            "{}. Work goes on with the next day, or when budget.day_{} is raised in config/loops.yaml",
            reason, in_usd ? "usd" : "tokens")};
    }
    return Explanation{reason, in_usd
                                   ? fmt::format("loops budget {} {:.0f}", id, std::floor(2 * spent.usd) + 1)
                                   : fmt::format("loops budget {} {} --tokens", id, 2 * spent.usage.total())};
}

/// Tops the attempt's spend up to what it reported, so neither a metered call nor a repeat counts twice.
void charge_reported(const Assignment& assignment, Usd reported) {
    const Attempt& attempt = assignment.attempt;
    board::Ledger ledger(assignment.board);
    assignment.board.write([&] {
        const Usd rest = reported - ledger.settled({.job = attempt.job, .attempt = attempt.id}).usd;
        if (rest > rounding_error) {
            ledger.save({.job = attempt.job,
                         .task = attempt.task,
                         .attempt = attempt.id,
                         .role = attempt.role,
                         .model = "self-reported",
                         .charge = Charge::self_reported,
                         .usd = rest,
                         .at = assignment.now});
        }
    });
}

} // namespace

std::optional<Incident> reached_cap(const Assignment& assignment) {
    if (!assignment.is_littleclip() || sandbox::has_launch(assignment.sandbox.folder)) {
        return std::nullopt;
    }
    using policy::CapKind;
    const Job& job = assignment.job;
    const Task& task = assignment.task;
    const Config& config = assignment.config;
    const Budget& budget = config.settings.budget;
    board::Ledger ledger(assignment.board);
    for (const policy::Account& account : std::initializer_list<policy::Account>{
             {CapKind::task, task.id, policy::task_cap(task, config), ledger.settled({job.id, task.id})},
             {CapKind::job, job.id, policy::job_cap(job, config), ledger.settled({job.id})},
             {CapKind::day, "", budget.day,
              ledger.settled({.since = policy::day_start(assignment.now, budget)})}}) {
        if (const auto why = exhaustion(account)) {
            return Incident{assignment.attempt.id,
                            account.kind == CapKind::day ? IncidentKind::day_budget : IncidentKind::budget,
                            account.id, *why, assignment.now};
        }
    }
    return std::nullopt;
}

void read_agent_output(const Assignment& assignment, policy::Evidence& evidence) {
    if (evidence.end == policy::End::timeout) {
        evidence.exit_code.reset();
    }
    if (!evidence.exited_well()) {
        return;
    }
    const sandbox::Sandbox& sandbox = assignment.sandbox;
    auto [result, cost, fault] =
        formats::parse_agent_output(read_tail(sandbox.folder.stdout_log(), sandbox.limits.log + kib));
    charge_reported(assignment, cost);
    result.summary = std::string(head(masked(result.summary), agent_output_size));
    result.message = std::string(head(masked(result.message), agent_message_size));
    evidence.result = std::move(result);
    evidence.result_fault = std::move(fault);
}

} // namespace loops::attempts
