#pragma once

#include "simulated_world.h"
#include "store/store.h"

#include <set>

namespace loops::simulation {

/// Checks the invariants of docs/architecture.md, and cites them by their numbers.
class Invariants {
public:
    Invariants(Store& store, const Config& config, const SimulatedWorld& world)
        : home_(store.home()), board_(store.board()), config_(config), world_(world) {}

    void check_start(const FakeSandbox& box);
    void check_removal(const FakeSandbox& box);
    void check_spend();
    void check_all_stopped_for_a_reason();
    void check_the_end(std::size_t specs);

    /// The jobs and the rejections. A spec is rejected if the job that it follows has been cancelled.
    std::size_t specs_taken();
    /// An agent has ended by itself, and these are its files.
    void note_work(const FakeSandbox& box);

private:
    void check_branch(const Job& job);
    void check_secrecy();

    const Home& home_;
    board::Board& board_;
    const Config& config_;
    const SimulatedWorld& world_;
    std::map<std::string, AttemptId> wrote_secret_;
    std::set<CommitId> passed_;
};

} // namespace loops::simulation
