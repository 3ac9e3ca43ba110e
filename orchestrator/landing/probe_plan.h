#pragma once

#include "landing/breakage.h"
#include "landing/job_mirror.h"

namespace loops::landing {

/// Collects the probes of one commit.
class ProbePlan {
public:
    ProbePlan(const JobMirror& mirror, const git::Repository& repository, const CommitId& commit)
        : mirror_(mirror), repository_(repository), subject_(repository.commit(commit)) {}

    std::vector<Question> questions;
    /// Whether the probes that are added next may start from a snapshot. That takes a commit which has passed
    /// so, or a failure would show nothing.
    bool warm = false;

    [[nodiscard]] const TreeId& tree() const { return subject_.tree; }

    /// `is_green` if the old tree is known to pass, and so need not be run again.
    void ask_old_checks(const Comparison& change, Check check, int least_tests, bool is_green);
    void ask_whether_it_can_fail(const Comparison& change, Check check);
    /// One failure shows that `verify` can fail, but not that each test can. `tests` is how many it had.
    void ask_whether_each_test_can_fail(const Comparison& change, int tests, const JobOptions& options);
    void ask_for_proof(const TreeId& old_code);

private:
    /// The probes that are added next belong to a new question.
    void begin_question() { ++question_; }
    /// Any one of the trees has to pass.
    /// False if there is nothing new to ask.
    bool ask(const std::vector<TreeId>& ways, Check check, int least_tests);
    /// `control` is the tree that the breakage's control was made from.
    void add(const std::optional<Breakage>& breakage, const TreeId& control, Check check, int least_failures);
    void add(ProbeKind kind, Check check, const TreeId& tree, int least_tests, const std::string& file = "");

    const JobMirror& mirror_;
    const git::Repository& repository_;
    git::Commit subject_;
    std::set<std::pair<TreeId, Check>> asked_;
    int question_ = 0;
};

} // namespace loops::landing
