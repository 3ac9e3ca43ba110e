#pragma once

#include "simulated_world.h"
#include "store/store.h"

namespace loops::simulation {

/// The specs that a person drops, the repository that some of them name, and the commands that steer them.
class Person {
public:
    Person(Store& store, Dice& dice, fs::path origin)
        : store_(store), dice_(dice), origin_(std::move(origin)) {}

    /// A wide job has `verify`, and tasks that can all run at once.
    void drop_spec(bool is_wide = false);
    /// Any command on any card, whether it fits or not.
    void steer();
    /// Runs the command that a blocked job's card offers.
    void follow_advice(const Job& job);
    /// Somebody else commits to the base.
    void commit_upstream();
    /// Takes the repository away, or puts it back.
    void set_origin_away(bool away);

    [[nodiscard]] bool origin_is_away() const { return away_; }
    [[nodiscard]] std::size_t specs() const { return specs_; }

private:
    Store& store_;
    Dice& dice_;
    fs::path origin_;
    std::size_t specs_ = 0;
    int commits_ = 0;
    bool away_ = false;
};

} // namespace loops::simulation
