#include "sandbox/runtime.h"

#include <unistd.h>

namespace loops::sandbox {

Result<void> Runtime::fill_and_start(const Sandbox& sandbox, const std::function<Result<void>()>& fill,
                                     const std::stop_token& stop) {
    const Result<void> filled = fill();
    return filled ? start(sandbox, stop) : filled;
}

Strings texts_of(const Shortcomings& shortcomings) {
    Strings texts;
    std::ranges::transform(shortcomings, std::back_inserter(texts), &Shortcoming::text);
    std::erase(texts, "");
    return texts;
}

Bytes machine_memory() { return static_cast<Bytes>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

std::unique_ptr<Runtime> make_runtime(RuntimeKind kind, const Home& home, const Settings& settings) {
    if (kind == RuntimeKind::kubernetes) {
        return make_kubernetes_runtime(home, settings);
    }
    return kind == RuntimeKind::docker ? make_docker_runtime(home, settings)
                                       : make_process_runtime(kind, home);
}

} // namespace loops::sandbox
