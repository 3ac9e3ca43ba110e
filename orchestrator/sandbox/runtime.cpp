#include "sandbox/runtimes.h"

namespace loops::sandbox {

std::unique_ptr<Runtime> make_runtime(RuntimeKind kind, const Home& home, const Settings& settings) {
    return kind == RuntimeKind::docker ? make_docker_runtime(home, settings)
                                       : make_process_runtime(kind, home);
}

} // namespace loops::sandbox
