#include "landing/inspection.h"

#include "landing/probe_plan.h"

namespace loops::landing {
namespace {

constexpr std::size_t most_named_files = 50;

Strings first_few(Strings paths) {
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    paths.resize(std::min(paths.size(), most_named_files));
    return paths;
}

Strings sealed_paths(const git::Repository& repository, const TreeId& before, const TreeId& after,
                     const Strings& patterns) {
    Strings paths = patterns.empty() ? Strings{} : repository.changed_paths(before, after);
    std::erase_if(paths, [&](const std::string& path) {
        return std::ranges::none_of(patterns,
                                    [&](const std::string& pattern) { return path_matches(pattern, path); });
    });
    return first_few(paths);
}

Reference with_overlay(Reference reference, const Candidate& candidate) {
    if (candidate.overlay) {
        reference.overlays.push_back(*candidate.overlay);
    }
    return reference;
}

/// Sets `proof` where no run is needed to know it.
void plan_proof(const Comparison& change, ProbePlan& plan, Proof& proof) {
    if (!change.changes_code()) {
        proof = Proof::no_code;
    } else if (!change.changes_tests()) {
        proof = Proof::no_new_tests;
    } else {
        plan.ask_for_proof(change.with_old_code());
    }
}

} // namespace

void inspect_candidate(const JobMirror& mirror, const git::Repository& repository, const Task& task,
                       Candidate& candidate) {
    const Job& job = mirror.job;
    const JobOptions options = mirror.config.options_for(job);
    if (const auto& incoming = task.work.incoming) {
        candidate.overlay = {repository.merge_base(candidate.onto, incoming->commit).value_or(""),
                             incoming->commit};
    }
    const TreeId before = reference_tree(repository, with_overlay({candidate.onto}, candidate));
    const TreeId after = repository.commit(candidate.commit).tree;
    const bool is_agents = !task.work.incoming || task.work.head != task.work.incoming->commit;
    if (Strings sealed = sealed_paths(repository, before, after, is_agents ? options.sealed : Strings{});
        !sealed.empty()) {
        candidate.audit.finding = Finding{.kind = FindingKind::sealed, .names = std::move(sealed)};
        candidate.standing = Standing::sealed;
        return;
    }
    for (const Check check : policy::checks_of(options)) {
        const Comparison change(repository, before, after, options, check);
        std::ranges::copy(change.changed_checks(), std::back_inserter(candidate.audit.files));
        candidate.owes_tip_audit =
            candidate.owes_tip_audit || !candidate.audit.files.empty() || change.had_checks();
        if (check == Check::verify && is_agents && policy::guards_checks(options)) {
            candidate.tests_removed = change.tests_removed();
            candidate.linters_removed = change.linters_removed(options, check);
            candidate.needs_probes =
                change.disturbs_checks() || policy::is_probed_anyway(job, task, mirror.config);
        }
    }
    candidate.audit.files = first_few(candidate.audit.files);
}

Audit plan_probes(const JobMirror& mirror, const Task& task) {
    const Job& job = mirror.job;
    const JobOptions options = mirror.config.options_for(job);
    const git::Repository repository(mirror.path);
    const Candidate& candidate = *task.candidate();
    const Reference reference = with_overlay(policy::reference_of(job), candidate);
    const bool is_merge = candidate.overlay.has_value();
    const Check check = Check::verify;
    ProbePlan plan(mirror, repository, candidate.commit);
    plan.warm = candidate.run.was_warm;
    const Comparison change(repository, reference_tree(repository, with_overlay({candidate.onto}, candidate)),
                            plan.tree(), options, check);
    const Comparison whole(repository, reference_tree(repository, reference), plan.tree(), options, check);
    plan.ask_whether_it_can_fail(whole, check);
    plan.ask_old_checks(change, check, is_merge ? 0 : policy::tests_of_tip(job, options), !is_merge);
    // A role's allowance is for what it does itself, and not for what earlier tasks did.
    const bool is_allowed = policy::declaration_of(task, mirror.config).value_or(Declaration{}).approved;
    if (!is_allowed) {
        plan.ask_old_checks(whole, check, is_merge ? 0 : policy::tests_of_reference(job, options, check),
                            reference.overlays.empty());
        plan.ask_whether_each_test_can_fail(
            whole, is_merge ? 0 : policy::tests_of_reference(job, options, check), options);
    }
    return {.questions = std::move(plan.questions),
            .files = candidate.audit.files,
            .is_whole = !is_allowed && !job.branch.stacked && !is_merge};
}

policy::TipInspection inspect_tip(const JobMirror& mirror) {
    const Job& job = mirror.job;
    const JobOptions options = mirror.config.options_for(job);
    const git::Repository repository(mirror.path);
    const Reference reference = policy::reference_of(job);
    const TreeId old_tree = reference_tree(repository, reference);
    const TreeId base = repository.commit(job.branch.base).tree;
    ProbePlan plan(mirror, repository, job.branch.tip);
    policy::TipInspection found;
    Strings files;
    for (const Check check :
         policy::guards_checks(options) ? policy::checks_of(options) : std::vector<Check>{}) {
        const Comparison change(repository, old_tree, plan.tree(), options, check);
        const Comparison from_base(repository, base, plan.tree(), options, check);
        std::ranges::copy(change.changed_checks(), std::back_inserter(files));
        std::ranges::copy_if(from_base.altered_checks(), std::back_inserter(found.altered),
                             [&](const std::string& path) { return !has(found.altered, path); });
        const bool is_verify = check == Check::verify;
        if ((is_verify && job.gate.audit.is_whole) || old_tree == plan.tree() || !change.had_checks()) {
            continue;
        }
        // The old checks, on which the job is verified, run from cold.
        const bool may_be_warm = is_verify && job.gate.passed_warm && !change.disturbs_checks();
        plan.warm = may_be_warm;
        plan.ask_whether_it_can_fail(change, check);
        plan.warm = false;
        plan.ask_old_checks(change, check, policy::tests_of_reference(job, options, check),
                            is_verify && reference.overlays.empty());
        if (is_verify) {
            plan.warm = may_be_warm;
            plan.ask_whether_each_test_can_fail(change, policy::tests_of_reference(job, options, check),
                                                options);
            plan.warm = false;
        }
        if (is_verify && job.branch.stacked &&
            std::ranges::all_of(job.gate.declarations, &Declaration::is_inherited)) {
            plan.ask_old_checks(from_base, check, 0, true); // It has the tests of the jobs under this one.
        }
    }
    if (has(policy::checks_of(options), Check::verify) && options.proof != ProofRule::off) {
        plan.warm = job.gate.passed_warm;
        plan_proof(Comparison(repository, base, plan.tree(), options, Check::verify), plan, found.proof);
    }
    found.altered = first_few(found.altered);
    found.audit = {.questions = std::move(plan.questions), .files = first_few(files)};
    return found;
}

} // namespace loops::landing
