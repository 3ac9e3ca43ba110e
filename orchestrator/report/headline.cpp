#include "model/inert_text.h"
#include "policy/gate/findings.h"
#include "policy/gate/rules.h"
#include "policy/steering/actions.h"
#include "report/card_text.h"
#include "report/evidence.h"
#include "report/markdown.h"

#include <cctype>

namespace loops::report {
namespace {

std::string meaning_of_pass(Proof proof) {
    switch (proof) {
    case Proof::assertion:
    case Proof::failure: return "the checks pass, and the new tests fail without this change.";
    case Proof::error: return "the checks pass, and the new tests cannot run without this change.";
    case Proof::no_new_tests: return "the checks pass, but no new test covers this change.";
    case Proof::unnoticed: return "the checks pass, but the new tests pass without this change too.";
    case Proof::untried:
    case Proof::no_code: break;
    }
    return "the checks pass on the last commit.";
}

Headline ungraded(const Job& job, const std::optional<JobOptions>& options) {
    if (options && is_unchecked(*options)) {
        const std::string advice = advice_for_unchecked(job, *options);
        return {Grade::none, "not checked",
                "this job has neither `verify` nor `until`." + (advice.empty() ? "" : ' ' + advice)};
    }
    if (job.gate.state == TipState::refused && job.gate.audit.finding) {
        return {Grade::none, "not verified", policy::finding_reason(*job.gate.audit.finding) + '.'};
    }
    if (tip_passes(job) && job.gate.owes_cold_run) {
        return {Grade::none, "not verified",
                "the last commit has passed only in a warm sandbox, and not from cold."};
    }
    return {Grade::none, "not verified",
            tip_passes(job) ? "the last commit passes, but the gate has not finished with it."
                            : "no check has passed on the last commit."};
}

} // namespace

std::string Headline::title() const {
    std::string text = label;
    if (!text.empty()) {
        text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    }
    return text;
}

bool has_graded_work(const Job& job) { return !has_no_changes(job) && job.state != JobState::cancelled; }

std::string approval_command(const Job& job) {
    return policy::may_approve_checks(job) ? Action{ActionKind::approve, job.id}.command() : "";
}

Headline headline(const Job& job, const std::optional<JobOptions>& options) {
    const Grade grade = grade_of(job);
    if (grade != Grade::none && job.branch.tip == job.branch.base && job.state != JobState::done) {
        return {Grade::none, "not verified", "no work has landed."};
    }
    if (grade == Grade::none) {
        return ungraded(job, options);
    }
    if (grade == Grade::checks_changed) {
        return {grade, "checks changed",
                "the old checks no longer hold, so this is not verified until a person approves."};
    }
    Headline line{grade, std::string(name_of(grade)), meaning_of_pass(job.gate.proof)};
    if (std::ranges::any_of(job.gate.declarations,
                            [](const Declaration& each) { return each.approved && each.finding; })) {
        line.meaning += " Old checks were changed, with approval.";
    }
    if (options && !policy::guards_checks(*options)) {
        line.meaning += " Agents were free to change the checks.";
    }
    if (job.state != JobState::done) {
        line.label += " so far";
    } else if (job.goal.checked == job.branch.tip && !job.goal.met) {
        line.meaning += " `until` still fails.";
    }
    return line;
}

std::string md_headline(const Job& job, const JobOptions& options) {
    const Headline line = headline(job, options);
    return "**" + line.title() + ":** " + md_text(inert_text(line.meaning), 1000);
}

} // namespace loops::report
