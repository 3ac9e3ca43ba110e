#pragma once

#include "checks/build_files.h"
#include "landing/trees.h"

namespace loops::landing {

/// How much of the change the tree with the old checks keeps.
enum class Keep : std::uint8_t {
    code,           // With what its build files need for it.
    code_alone,     // With the build files as they were.
    doubtful_files, // Also the scripts and data that may be the product.
    added_tests,    // Also new test files, for a goal that the agents have to write tests for.
};

/// The difference between two trees, as one check sees it.
class Comparison {
public:
    Comparison(const git::Repository& repository, TreeId before, TreeId after, const JobOptions& options,
               Check check);

    [[nodiscard]] const TreeId& before() const { return before_; }
    [[nodiscard]] const TreeId& after() const { return after_; }
    [[nodiscard]] const checks::CheckFiles& files() const { return files_; }

    /// The files whose checks differ in any way.
    [[nodiscard]] Strings changed_checks() const;
    /// Those of them that have lost or changed lines.
    [[nodiscard]] Strings altered_checks() const;
    /// Whether it does more to the checks than to add tests.
    [[nodiscard]] bool disturbs_checks() const;
    /// Whether it touches what runs the tests, and leaves the old tests themselves as they were.
    [[nodiscard]] bool changes_only_harness() const;
    /// Whether the code has begun to speak of tests, as it must in order to silence some of them.
    [[nodiscard]] bool code_may_reach_tests() const;
    [[nodiscard]] bool changes_code() const;
    [[nodiscard]] bool changes_tests() const;
    /// How many fewer tests the changed files declare.
    [[nodiscard]] int tests_removed() const;
    /// The linters and type checkers that the check no longer calls, unless it calls as many others.
    [[nodiscard]] Strings linters_removed(const JobOptions& options, Check check) const;
    /// What the build files and scripts no longer say.
    [[nodiscard]] std::string dropped_harness_lines() const;
    [[nodiscard]] bool had_checks() const;
    [[nodiscard]] bool has_doubtful_files() const { return std::ranges::any_of(edits_, &Edit::is_doubtful); }

    [[nodiscard]] TreeId with_old_checks(Keep keep) const;
    [[nodiscard]] TreeId with_old_code() const;

private:
    struct Edit {
        std::string path;
        checks::FileKind kind = checks::FileKind::code;
        std::optional<git::Entry> before;
        std::optional<git::Entry> after;
        /// Set for a file that holds both code and checks, if its new code with its old checks is not
        /// `after`.
        std::optional<std::string> mixed;
        bool is_check = false; // Some of what changed in it is a check.
        bool is_code = false;  // Some of it is code.
        bool alters = false;
        std::string moved_to;     // Where a check file went, together with the code beside it.
        bool is_doubtful = false; // It counts as a check, but may be the product.
    };

    void read_inline_tests();
    void read_own_assertions(Edit& edit) const;
    void follow_moved_folders();
    void read_check_file(Edit& edit) const;
    [[nodiscard]] checks::BuildNeeds build_needs(std::string_view folder) const;
    [[nodiscard]] bool has_new_inline_lines(const Edit& edit) const;
    [[nodiscard]] bool is_new_macro(std::string_view name) const;
    [[nodiscard]] bool builds_new_code(const Edit& edit) const;
    [[nodiscard]] bool is_likely_product(const Edit& edit) const;
    [[nodiscard]] bool is_kept(const Edit& edit, Keep keep) const;
    [[nodiscard]] Strings paths_where(bool Edit::* flag) const;

    const git::Repository& repository_;
    TreeId before_;
    TreeId after_;
    checks::CheckFiles files_;
    std::vector<Edit> edits_;
};

} // namespace loops::landing
