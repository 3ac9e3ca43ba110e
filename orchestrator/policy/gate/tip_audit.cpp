#include "policy/gate/tip_audit.h"

#include "policy/gate/findings.h"
#include "policy/schedule/task_flow.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

bool is_open(const Declaration& declaration) { return !declaration.finding && !declaration.approved; }

std::string_view repair_title(FindingKind kind) {
    if (kind == FindingKind::fails_cold) {
        return "Make `verify` pass on a fresh checkout";
    }
    return kind == FindingKind::unproven ? "Add a test for the change" : "Keep the project's checks whole";
}

} // namespace

Changes after_inspection(const Facts& facts, const JobId& id, const CommitId& tip,
                         const TipInspection& found) {
    Changes changes;
    const JobWork* work = facts.job(id);
    if (work == nullptr || work->job.branch.tip != tip || work->job.gate.state != TipState::owed) {
        return changes;
    }
    Job job = work->job;
    const JobOptions options = facts.config.options_for(job);
    job.gate.audit = found.audit;
    job.gate.altered = found.altered;
    job.gate.proof = found.proof;
    job.gate.state = TipState::probing;
    changes.save(job.gate.audit.questions.empty() ? audited(job, options) : job);
    return changes;
}

bool has_open_declaration(const Job& job) { return std::ranges::any_of(job.gate.declarations, is_open); }

Job audited(Job job, const JobOptions& options) {
    JobGate& gate = job.gate;
    std::optional<Finding>& finding = gate.audit.finding;
    gate.seen_to_fail = gate.seen_to_fail || gate.audit.seen_to_fail;
    if (!finding && guards_checks(options)) {
        finding =
            missing_tests(Check::until, gate.until.tip, tests_of_reference(job, options, Check::until), {});
    }
    if (!finding && options.proof == ProofRule::require &&
        one_of(gate.proof, Proof::no_new_tests, Proof::unnoticed)) {
        finding = Finding{.kind = FindingKind::unproven};
    }
    gate.state = finding ? TipState::refused : TipState::settled;
    if (!finding) {
        // They were not needed, and cover no later work.
        std::erase_if(gate.declarations,
                      [&](const Declaration& each) { return is_open(each) && !gate.owes_cold_run; });
    } else if (const auto declared =
                   std::find_if(gate.declarations.rbegin(), gate.declarations.rend(), is_open);
               finding->may_be_declared() && declared != gate.declarations.rend()) {
        declared->finding = finding;
        declared->files = gate.audit.files;

        move_reference(job, job.branch.tip);
        gate.audit = {};
        gate.state = TipState::owed; // The proof is still to come.
    }
    return job;
}

Job under_repair(Job job) {
    ++job.gate.repairs;
    // The cause may have been a registry that was away, so the run is repeated even if nothing lands.
    if (job.gate.audit.finding.value().kind == FindingKind::fails_cold) {
        job.gate.state = TipState::owed;
        job.gate.audit = {};
    }
    return job;
}

Task gate_repair(const Facts& facts, const JobWork& work) {
    const Job& job = work.job;
    const Finding& finding = job.gate.audit.finding.value();
    return {.id = TaskId(facts.new_id()),
            .job = job.id,
            .origin = Origin::repair,
            .title = fmt::format("{} (repair {})", repair_title(finding.kind), job.gate.repairs + 1),
            .body =
                fmt::format("Every planned task has finished. `git diff {}` shows what they changed.\n\n{}",
                            job.branch.base.substr(0, 12), finding_advice(finding, job.gate.audit.files)),
            .role = mending_role(work, facts.config),
            .priority = job.priority};
}

} // namespace loops::policy
