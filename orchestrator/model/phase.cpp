#include "model/phase.h"

namespace loops::inline model {

TaskState state_of(const Phase& phase) {
    return std::visit([](const auto& held) { return held.state; }, phase);
}

Step step_of(const Phase& phase) {
    if (const auto* landing = std::get_if<Landing>(&phase)) {
        if (!landing->candidate || !landing->candidate->may_land()) {
            return Step::waiting_to_land;
        }
        return landing->candidate->standing == Standing::passed ? Step::advancing : Step::verifying;
    }
    if (std::holds_alternative<phase::Proving>(phase)) {
        return Step::proving;
    }
    return std::holds_alternative<phase::Agent>(phase) ? Step::agent : Step::none;
}

Phase phase_at(TaskState state, Step step) {
    using namespace phase;
    for (const Phase& each :
         std::initializer_list<Phase>{Todo{}, Triage{}, Ready{}, Agent{}, Proving{}, Crashed{}, Blocked{},
                                      GaveUp{}, Done{}, Cancelled{}, Skipped{}}) {
        if (state_of(each) == state && step_of(each) == step) {
            return each;
        }
    }
    return Landing{};
}

} // namespace loops::inline model
