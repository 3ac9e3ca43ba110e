#pragma once

#include "sandbox/runtime.h"
#include "trial/trial.h"
#include "trial/trial_home.h"

namespace loops::trial {

/// What the steps of one trial share. Its job is only ever on the board of `place`.
struct Trial {
    const TrialRequest& request;
    const Home& real_home;
    const Config& config;
    Strings allowed; // By `loops allow`, for all jobs.
    TrialHome place;
    std::shared_ptr<sandbox::Runtime> runtime;
    Job job;
    TrialReport report;
};

/// Removes the sandboxes that have run. So a trial has one at a time, however many it starts.
void release_attempts(const Trial& trial, board::Board& board);

/// Runs `setup`, then `verify` or a shell, on the base that was fetched, and completes the report.
void check_base(Trial& trial);

} // namespace loops::trial
