#include "landing/probe_plan.h"

namespace loops::landing {

void ProbePlan::ask_old_checks(const Comparison& change, Check check, int least_tests, bool is_green) {
    const TreeId adapted = change.with_old_checks(Keep::code);
    if (!(is_green && adapted == change.before())) {
        std::vector ways{adapted, change.with_old_checks(Keep::code_alone)};
        if (check == Check::until) {
            ways.push_back(change.with_old_checks(Keep::added_tests));
        }
        if (ask(ways, check, least_tests) && !change.disturbs_checks()) {
            questions.back().probes.front().only_lacks_tests = true;
        }
    }
    if (change.has_doubtful_files()) {
        ask({change.with_old_checks(Keep::doubtful_files)}, check, least_tests);
    }
}

void ProbePlan::ask_whether_it_can_fail(const Comparison& change, Check check) {
    if (!change.files().reach().runs_code) {
        return;
    }
    begin_question();
    const TreeId control = check == Check::verify ? change.before() : change.with_old_checks(Keep::code);
    const std::vector controls = control == tree() ? std::vector<TreeId>{} : std::vector{control};
    add(false_assertions(repository_, change, controls), control, check, 0);
    // `until` failed on the base anyway. There, only a test that fails besides shows that it noticed.
    if (const TestCounts& base = mirror_.job.gate.until.base; check == Check::until && base.passed > 0) {
        add(false_assertions(repository_, change, {change.before()}), change.before(), check,
            base.failed + 1);
    }
    if (change.disturbs_checks() || (questions.empty() && !change.changed_checks().empty())) {
        add(emptied_code(repository_, change, controls), control, check, 0);
    }
}

void ProbePlan::ask_whether_each_test_can_fail(const Comparison& change, int tests,
                                               const JobOptions& options) {
    // Without counts, the tests that are likeliest to have been lost are broken one by one.
    if (const TestCounts& base = mirror_.job.gate.verify.base;
        change.files().reach().runs_code && (!base.is_known() || base.of_packages)) {
        for (const Breakage& breakage : single_assertions(repository_, change)) {
            begin_question();
            add(breakage, change.before(), Check::verify, 0);
        }
    }
    // Where the same tests run under another harness, or on code that may reach them, as many must notice a
    // breakage as before.
    const bool is_harness = change.changes_only_harness();
    if (tests == 0 || !(is_harness || change.code_may_reach_tests())) {
        return;
    }
    const Comparison same_tests(repository_, change.before(),
                                is_harness ? tree() : change.with_old_checks(Keep::code), options,
                                Check::verify);
    const auto breakage = false_assertions(repository_, same_tests, {change.before()});
    if (breakage && !breakage->controls.empty()) {
        begin_question();
        add(ProbeKind::can_fail, Check::verify, breakage->broken, tests);
        add(ProbeKind::control, Check::verify, breakage->controls.front(), 0);
    }
}

void ProbePlan::ask_for_proof(const TreeId& old_code) {
    begin_question();
    add(ProbeKind::proof, Check::verify, old_code, 0);
}

bool ProbePlan::ask(const std::vector<TreeId>& ways, Check check, int least_tests) {
    if (ways.front() == tree() || !asked_.emplace(ways.front(), check).second) {
        return false;
    }
    begin_question();
    for (auto way = ways.begin(); way != ways.end(); ++way) {
        if (std::find(ways.begin(), way, *way) == way) {
            add(ProbeKind::old_checks, check, *way, least_tests);
        }
    }
    return true;
}

void ProbePlan::add(const std::optional<Breakage>& breakage, const TreeId& control, Check check,
                    int least_failures) {
    if (!breakage || breakage->controls.empty()) {
        return; // Its passing would show nothing.
    }
    add(ProbeKind::can_fail, check, breakage->broken, 0);
    add(ProbeKind::control, check, breakage->controls.front(), least_failures, breakage->file);
    if (least_failures == 0) {
        add(ProbeKind::baseline, check, control, 0, breakage->file);
    }
}

/// It has the place in history and the message of the commit that it stands for, since checks may read those.
void ProbePlan::add(ProbeKind kind, Check check, const TreeId& tree, int least_tests,
                    const std::string& file) {
    const CommitId commit = repository_.write_commit({tree, subject_.parents, subject_.message},
                                                     mirror_.config.settings.author, mirror_.now);
    const bool may_be_warm = warm && !one_of(kind, ProbeKind::control, ProbeKind::baseline);
    if (questions.empty() || questions.back().probes.back().question != question_) {
        questions.emplace_back();
    }
    questions.back().probes.push_back({kind, check, commit, question_, least_tests, may_be_warm, file});
}

} // namespace loops::landing
