#include "formats/littleclip.h"
#include "attempts/agents/kinds.h"
#include "base/secrets.h"
#include "board/ledger.h"
#include "policy/spend/budget.h"

namespace loops::attempts {
namespace {

constexpr Bytes agent_output_size = 256 * kib;
constexpr Bytes agent_message_size = 16 * kib;

} // namespace

std::optional<Incident> LittleClipAgent::reached_cap(const Assignment& assignment) const {
    if (sandbox::has_launch(assignment.sandbox.folder)) {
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
             {CapKind::day, "", budget.day, ledger.settled(board::budget_day(assignment.now, budget))}}) {
        if (const auto why = policy::exhaustion(account)) {
            return Incident{assignment.attempt.id,
                            account.kind == CapKind::day ? IncidentKind::day_budget : IncidentKind::budget,
                            account.id, *why, assignment.now};
        }
    }
    return std::nullopt;
}

void LittleClipAgent::read_result(const Assignment& assignment, policy::Evidence& evidence) const {
    if (evidence.end == policy::End::timeout) {
        evidence.exit_code.reset();
    }
    if (!evidence.exited_well()) {
        return;
    }
    const sandbox::Sandbox& sandbox = assignment.sandbox;
    auto [result, cost, fault] =
        formats::parse_agent_output(read_tail(sandbox.folder.stdout_log(), sandbox.limits.log + kib));
    // Its figure includes any calls that the gateway has metered, and these must not count twice.
    const Attempt& attempt = assignment.attempt;
    const Usd rest =
        cost - board::Ledger(assignment.board).settled({.job = attempt.job, .attempt = attempt.id}).usd;
    if (rest > policy::usd_rounding_error) {
        evidence.calls.push_back({0, attempt.job, attempt.task, attempt.id, attempt.role, "self-reported",
                                  Charge::self_reported, Usage{}, rest, assignment.now});
    }
    result.summary = std::string(head(masked(result.summary), agent_output_size));
    result.message = std::string(head(masked(result.message), agent_message_size));
    result.changed_checks = masked(result.changed_checks);
    evidence.result = std::move(result);
    evidence.result_fault = std::move(fault);
}

} // namespace loops::attempts
