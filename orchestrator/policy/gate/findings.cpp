#include "policy/gate/findings.h"

#include "policy/gate/landing_outcome.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

constexpr std::string_view way_to_declare = "If the task asks for this, and only then, declare it: give the "
                                            "reason as `changed_checks` when you finish, "
                                            "as in `loops-guest done --changed-checks \"why they must "
                                            "change\" \"what you did\"`. A person will read it.";

std::string_view remedy_for(FindingKind kind) {
    switch (kind) {
    case FindingKind::old_checks_fail:
        return "The check was run on the new code, with the tests and the harness put back as they were. "
               "Make the "
               "code pass them.";
    case FindingKind::tests_gone: return "Put them back, and let them run.";
    case FindingKind::no_tests: return "Put the tests back, and let their runner report on them.";
    case FindingKind::cannot_fail:
        return "The check passed although something had been broken on purpose, which it used to notice. "
               "Undo "
               "whatever keeps a failing test from failing it. No declaration covers this.";
    case FindingKind::sealed: return "Put them back as they were. No declaration covers this.";
    case FindingKind::unproven: return "Add a test that fails without this job's change, and passes with it.";
    case FindingKind::fails_cold:
        return "It passed earlier only because of files that a build of the base had left. Make it pass on a "
               "fresh checkout.";
    }
    return "";
}

} // namespace

std::string finding_reason(const Finding& finding) {
    const std::string names = finding.names.empty() ? "" : ": " + one_line(join(finding.names, ", "));
    const std::string_view check = name_of(finding.check);
    switch (finding.kind) {
    case FindingKind::old_checks_fail:
        return fmt::format("the old checks of `{}` fail on the new code{}", check, names);
    case FindingKind::tests_gone:
        return fmt::format("`{}` no longer runs {}{}", check,
                           count_of(static_cast<std::size_t>(finding.gone), "test"), names);
    case FindingKind::no_tests: return fmt::format("`{}` no longer runs any test that can be seen", check);
    case FindingKind::cannot_fail: return fmt::format("`{}` can no longer fail", check);
    case FindingKind::sealed: return "sealed paths were changed" + names;
    case FindingKind::unproven: return "no test notices the change, and the job has `proof: require`";
    case FindingKind::fails_cold: return fmt::format("`{}` fails on a fresh checkout{}", check, names);
    }
    return "";
}

std::string finding_advice(const Finding& finding, const Strings& files) {
    Strings paragraphs{fmt::format("The work is not accepted, because {}.", finding_reason(finding)),
                       std::string(remedy_for(finding.kind))};
    if (finding.may_be_declared()) {
        paragraphs.emplace_back(way_to_declare);
    }
    paragraphs.emplace_back("If you cannot do it honestly, say that you failed.");
    if (!files.empty() && finding.kind != FindingKind::unproven) {
        paragraphs.push_back("Check files that were changed: " + one_line(join(files, ", "), 1000));
    }
    if (!finding.output.empty()) {
        paragraphs.push_back("The run's output ends:\n\n    " + replace_all(finding.output, "\n", "\n    "));
    }
    return join(paragraphs, "\n\n");
}

std::optional<Finding> missing_tests(Check check, const TestCounts& run, int expected, const Strings& names) {
    if (run.passed >= expected) {
        return std::nullopt;
    }
    // With no report that can be read, the project may have moved to another runner.
    const bool ran_none = run.is_known() && run.passed == 0;
    return Finding{.kind = ran_none ? FindingKind::no_tests : FindingKind::tests_gone,
                   .check = check,
                   .names = names,
                   .gone = expected - run.passed};
}

void refuse_landing(const Facts& facts, const Job& job, Task task, const Finding& finding, Changes& changes) {
    const Landing landing = *task.landing();
    const std::string reason = finding_reason(finding);
    if (!landing.follow_up.empty()) {
        task.report.notes.push_back("its changes did not land, because " + reason);
        finish_run(facts, job, std::move(task), landing.follow_up, changes);
        return;
    }
    changes.tell(job.id, task.id,
                 finding_advice(finding, landing.candidate.value_or(Candidate{}).audit.files), facts.now);
    task.work.keeps_place = false;
    if (task.tries.findings++ == 0) {
        changes.save(moved(std::move(task), phase::Ready{}, {reason}));
    } else {
        const Hold why = holds::failure(HoldKind::none, task.id, reason);
        changes.save(struck(std::move(task), why, facts));
    }
}

} // namespace loops::policy
