#include "policy/gate/rules.h"

#include "base/secrets.h"

namespace loops::policy {
namespace {

/// The board keeps a command masked.
bool is_of_todays_command(const Job& job, const JobOptions& options, Check check) {
    return job.gate.of(check).command == masked(check_command(check, options));
}

} // namespace

std::vector<Check> checks_of(const JobOptions& options) {
    std::vector checks{Check::verify, Check::until};
    std::erase_if(checks, [&](Check check) { return check_command(check, options).empty(); });
    return checks;
}

Reference reference_of(const Job& job) {
    return job.gate.reference.commit.empty() ? Reference{job.branch.base} : job.gate.reference;
}

int tests_of_tip(const Job& job, const JobOptions& options) {
    return is_of_todays_command(job, options, Check::verify) ? job.gate.verify.tip.passed : 0;
}

int tests_of_reference(const Job& job, const JobOptions& options, Check check) {
    return is_of_todays_command(job, options, check) ? job.gate.of(check).held_to : 0;
}

bool is_probed_anyway(const Job& job, const Task& task, const Config& config) {
    // An agent that settles a merge has others' checks in its hands.
    return declaration_of(task, config) || task.work.incoming ||
           (task.origin == Origin::repair && job.gate.repairs > 0);
}

std::optional<Declaration> declaration_of(const Task& task, const Config& config) {
    const Role* role = config.role(task.role);
    const bool is_allowed = role != nullptr && role->may_change_checks && task.latest_run > 0;
    if (!is_allowed && task.work.changed_checks.empty()) {
        return std::nullopt;
    }
    return Declaration{.task = task.id,
                       .reason = task.work.changed_checks.empty() ? "its role has may_change_checks"
                                                                  : task.work.changed_checks,
                       .approved = is_allowed};
}

void note_run(CheckRecord& record, const Attempt& run) {
    if (record.command != masked(run.command)) {
        record = {.command = masked(run.command)};
    }
    record.tip = run.tests;
    record.named_by = run.id;
    record.took = std::max<Duration>(record.took, run.run_time());
}

void add_overlay(Job& job, const Overlay& overlay) {
    job.gate.reference = reference_of(job);
    job.gate.reference.overlays.push_back(overlay);
    job.gate.verify.held_to = job.gate.until.held_to = 0;
}

void move_reference(Job& job, const CommitId& commit) {
    job.gate.reference = {commit};
    job.gate.verify.held_to = job.gate.owes_cold_run ? 0 : job.gate.verify.tip.passed;
    job.gate.until.held_to = 0;
}

int tests_to_expect(const JobGate& gate, int counted, bool is_warm) {
    return gate.owes_cold_run && !is_warm ? std::min(counted, gate.verify.held_to) : counted;
}

} // namespace loops::policy
