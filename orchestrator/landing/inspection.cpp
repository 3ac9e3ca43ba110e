#include "landing/inspection.h"

#include "landing/breakage.h"

namespace loops::landing {
namespace {

constexpr std::size_t most_named_files = 50;

Strings first_few(Strings paths) {
    paths.resize(std::min(paths.size(), most_named_files));
    return paths;
}

/// Collects the probes of one commit.
class ProbePlan {
public:
    ProbePlan(const JobMirror& mirror, const git::Repository& repository, const CommitId& commit)
        : mirror_(mirror), repository_(repository), subject_(repository.commit(commit)) {}

    std::vector<Probe> probes;

    [[nodiscard]] const TreeId& tree() const { return subject_.tree; }

    /// `is_green` if the old tree is known to pass, and so need not be run again.
    void ask_old_checks(const Comparison& change, Check check, int least_tests, bool is_green) {
        const TreeId adapted = change.with_old_checks(Keep::code);
        if (!(is_green && adapted == change.before())) {
            std::vector ways{adapted, change.with_old_checks(Keep::code_alone)};
            if (check == Check::until) {
                ways.push_back(change.with_old_checks(Keep::added_tests));
            }
            ask(ways, check, least_tests);
        }
        if (change.has_doubtful_files()) {
            ask({change.with_old_checks(Keep::doubtful_files)}, check, least_tests);
        }
    }

    void ask_whether_it_can_fail(const Comparison& change, Check check) {
        if (!change.files().reach().runs_code) {
            return;
        }
        ++question_;
        const TreeId control = check == Check::verify ? change.before() : change.with_old_checks(Keep::code);
        const std::vector controls = control == tree() ? std::vector<TreeId>{} : std::vector{control};
        add(false_assertions(repository_, change, controls), check, 0);
        // `until` failed on the base anyway. There, only a test that fails besides shows that it noticed.
        if (const TestCounts& base = mirror_.job.gate.until.base; check == Check::until && base.passed > 0) {
            add(false_assertions(repository_, change, {change.before()}), check, base.failed + 1);
        }
        if (change.disturbs_checks() || (probes.empty() && !change.changed_checks().empty())) {
            add(emptied_code(repository_, change, controls), check, 0);
        }
    }

    /// One failure shows that the check can fail, but not that each test can. So where the same tests run
    /// under another harness, or on code that may reach them, as many must notice a breakage as before.
    void ask_whether_each_test_can_fail(const Comparison& change, int tests, const JobOptions& options) {
        const bool is_harness = change.changes_only_harness();
        if (tests == 0 || !(is_harness || change.code_may_reach_tests())) {
            return;
        }
        const Comparison same_tests(repository_, change.before(),
                                    is_harness ? tree() : change.with_old_checks(Keep::code), options,
                                    Check::verify);
        const auto breakage = false_assertions(repository_, same_tests, {change.before()});
        if (breakage && !breakage->controls.empty()) {
            ++question_;
            add(ProbeKind::can_fail, Check::verify, breakage->broken, tests);
            add(ProbeKind::control, Check::verify, breakage->controls.front(), 0);
        }
    }

    void ask_for_proof(const TreeId& old_code) {
        ++question_;
        add(ProbeKind::proof, Check::verify, old_code, 0);
    }

private:
    /// Any one of the trees has to pass.
    void ask(const std::vector<TreeId>& ways, Check check, int least_tests) {
        if (ways.front() == tree() || !asked_.emplace(ways.front(), check).second) {
            return;
        }
        ++question_;
        for (auto way = ways.begin(); way != ways.end(); ++way) {
            if (std::find(ways.begin(), way, *way) == way) {
                add(ProbeKind::old_checks, check, *way, least_tests);
            }
        }
    }

    void add(const std::optional<Breakage>& breakage, Check check, int least_failures) {
        if (!breakage || breakage->controls.empty()) {
            return; // Its passing would show nothing.
        }
        add(ProbeKind::can_fail, check, breakage->broken, 0);
        for (const TreeId& control : breakage->controls) {
            add(ProbeKind::control, check, control, least_failures);
        }
    }

    /// It has the place in history and the message of the commit that it stands for, since checks may read
    /// those.
    void add(ProbeKind kind, Check check, const TreeId& tree, int least_tests) {
        const CommitId commit = repository_.write_commit({tree, subject_.parents, subject_.message},
                                                         mirror_.config.settings.author, mirror_.now);
        probes.push_back({kind, check, commit, question_, least_tests});
    }

    const JobMirror& mirror_;
    const git::Repository& repository_;
    git::Commit subject_;
    std::set<std::pair<TreeId, Check>> asked_;
    int question_ = 0;
};

Strings sealed_paths(const git::Repository& repository, const TreeId& before, const TreeId& after,
                     const Strings& patterns) {
    Strings paths = patterns.empty() ? Strings{} : repository.changed_paths(before, after);
    std::erase_if(paths, [&](const std::string& path) {
        return std::ranges::none_of(patterns,
                                    [&](const std::string& pattern) { return path_matches(pattern, path); });
    });
    return first_few(paths);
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
    Reference previous{candidate.onto};
    Reference reference = policy::reference_of(job);
    if (const auto& incoming = task.work.incoming) {
        candidate.overlay = {repository.merge_base(candidate.onto, incoming->commit).value_or(""),
                             incoming->commit};
        previous.overlays.push_back(*candidate.overlay);
        reference.overlays.push_back(*candidate.overlay);
    }
    const TreeId before = reference_tree(repository, previous);
    ProbePlan plan(mirror, repository, candidate.commit);
    const bool is_agents = !task.work.incoming || task.work.head != task.work.incoming->commit;
    if (Strings sealed =
            sealed_paths(repository, before, plan.tree(), is_agents ? options.sealed : Strings{});
        !sealed.empty()) {
        candidate.audit.finding = Finding{.kind = FindingKind::sealed, .names = std::move(sealed)};
        return;
    }
    for (const Check check : policy::checks_of(options)) {
        const Comparison change(repository, before, plan.tree(), options, check);
        std::ranges::copy(change.changed_checks(), std::back_inserter(candidate.audit.files));
        candidate.owes_tip_audit =
            candidate.owes_tip_audit || !candidate.audit.files.empty() || change.had_checks();
        if (check != Check::verify || !is_agents || !policy::guards_checks(options)) {
            continue;
        }
        candidate.tests_removed = change.tests_removed();
        if (change.disturbs_checks() || policy::is_probed_anyway(job, task, mirror.config)) {
            const Comparison whole(repository, reference_tree(repository, reference), plan.tree(), options,
                                   check);
            const bool is_merge = candidate.overlay.has_value();
            plan.ask_whether_it_can_fail(whole, check);
            plan.ask_old_checks(change, check, is_merge ? 0 : policy::tests_of_tip(job, options), !is_merge);
            // A role's allowance is for what it does itself, and not for what earlier tasks did.
            if (!policy::declaration_of(task, mirror.config).value_or(Declaration{}).approved) {
                plan.ask_old_checks(whole, check,
                                    is_merge ? 0 : policy::tests_of_reference(job, options, check),
                                    reference.overlays.empty());
                plan.ask_whether_each_test_can_fail(
                    whole, is_merge ? 0 : policy::tests_of_reference(job, options, check), options);
                candidate.audit.is_whole = !job.branch.stacked && !is_merge;
            }
        }
    }
    candidate.audit.files = first_few(candidate.audit.files);
    candidate.audit.probes = std::move(plan.probes);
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
        plan.ask_whether_it_can_fail(change, check);
        plan.ask_old_checks(change, check, policy::tests_of_reference(job, options, check),
                            is_verify && reference.overlays.empty());
        if (is_verify) {
            plan.ask_whether_each_test_can_fail(change, policy::tests_of_reference(job, options, check),
                                                options);
        }
        if (is_verify && job.branch.stacked && job.gate.declarations.empty()) {
            plan.ask_old_checks(from_base, check, 0, true); // It has the tests of the jobs under this one.
        }
    }
    if (has(policy::checks_of(options), Check::verify) && options.proof != ProofRule::off) {
        plan_proof(Comparison(repository, base, plan.tree(), options, Check::verify), plan, found.proof);
    }
    found.altered = first_few(found.altered);
    found.audit = {.probes = std::move(plan.probes), .files = first_few(files)};
    return found;
}

} // namespace loops::landing
