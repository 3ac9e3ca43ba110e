#pragma once

// What a job's work is held to.

#include "policy/changes.h"

namespace loops::policy {

/// Those of `verify` and `until` that are set.
std::vector<Check> checks_of(const JobOptions& options);

inline bool guards_checks(const JobOptions& options) { return options.guard_checks.value_or(true); }

/// A job that an earlier release began has none stored, and is held to its base.
Reference reference_of(const Job& job);

/// How many tests of `verify` passed on the tip, or 0 if that is not known.
int tests_of_tip(const Job& job, const JobOptions& options);

/// How many tests the reference's checks run, or 0 if that is not known.
int tests_of_reference(const Job& job, const JobOptions& options, Check check);

/// Whether the task's landing is probed even if it only adds to the checks.
bool is_probed_anyway(const Job& job, const Task& task, const Config& config);

/// What its agent declared, or what its role may do without saying so.
std::optional<Declaration> declaration_of(const Task& task, const Config& config);

/// Keeps the counts of a run that passed, or of the first run of `until`.
void note_run(CheckRecord& record, const Attempt& run);

/// What those commits do to the checks is the user's own doing.
void add_overlay(Job& job, const Overlay& overlay);

/// The checks of `commit` become those that later work is held to.
void move_reference(Job& job, const CommitId& commit);

/// Stale output can add to a warm run's tests, so a cold run is only held to those of the reference.
int tests_to_expect(const JobGate& gate, int counted, bool is_warm);

} // namespace loops::policy
