#include "guest/verbs.h"

#include "guest/agent/loop.h"

#include <unistd.h>

namespace loops::guest {

int run_agent() {
    const auto ran = guarded([] {
        const std::string prompt = read_up_to(STDIN_FILENO, 64 * mib);
        const auto print = [](std::string_view text) {
            (void)write_all(STDOUT_FILENO, printable(text) + '\n');
        };
        const auto assignment = agent::read_assignment(own_environment(), fs::current_path(), prompt);
        agent::work_on(assignment, agent::real_effects(print));
    });
    if (!ran) {
        (void)write_all(STDERR_FILENO, "agent: " + printable(ran.error().message()) + '\n');
    }
    return ran ? 0 : 1;
}

} // namespace loops::guest
