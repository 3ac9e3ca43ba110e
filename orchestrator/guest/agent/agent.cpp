#include "guest/agent/agent.h"

#include "guest/agent/loop.h"

#include <unistd.h>

namespace loops::guest {

int run_agent() {
    const auto ran = guarded([] {
        const agent::Assignment assignment =
            agent::read_assignment(own_environment(), fs::current_path(), read_up_to(STDIN_FILENO, 64 * mib))
                .value();
        const auto print = [](std::string_view text) {
            (void)write_all(STDOUT_FILENO, printable(text) + '\n');
        };
        agent::work_on(assignment, agent::real_effects(print)).value();
    });
    if (!ran) {
        (void)write_all(STDERR_FILENO, "agent: " + printable(ran.error().message()) + '\n');
    }
    return ran ? 0 : 1;
}

} // namespace loops::guest
