#include "attempts/tool_variables.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::attempts {

Variables cache_variables(const sandbox::Places& places) {
    const std::string cache = places.home / ".cache";
    return {
        {"XDG_CACHE_HOME", cache},
        {"npm_config_cache", cache + "/npm"},
        {"npm_config_store_dir", cache + "/pnpm-store"},
        {"pnpm_config_store_dir", cache + "/pnpm-store"},
        {"COREPACK_HOME", cache + "/node/corepack"},
        {"YARN_GLOBAL_FOLDER", cache + "/yarn-global"},
        {"BUN_INSTALL_CACHE_DIR", cache + "/bun"},
        {"CARGO_HOME", cache + "/cargo"},
        {"GOMODCACHE", cache + "/go-modules"},
        {"BUNDLE_USER_CACHE", cache + "/bundler"},
        {"BUNDLE_GLOBAL_GEM_CACHE", "true"},
        {"COMPOSER_CACHE_DIR", cache + "/composer"},
        {"GRADLE_USER_HOME", cache + "/gradle"},
        {"MAVEN_ARGS", "-Dmaven.repo.local=" + cache + "/maven"},
        {"NUGET_PACKAGES", cache + "/nuget"},
    };
}

Variables cap_variables(const Limits& limits) {
    const std::string cores = std::to_string(std::max(1L, std::lround(std::ceil(limits.cpus))));
    const Bytes megabytes = limits.memory / mib;
    const Bytes heap = megabytes * 3 / 4; // A process needs more than its heap.
    return {
        {"LOOPS_CPUS", cores},
        {"LOOPS_MEMORY_MB", std::to_string(megabytes)},
        {"OMP_NUM_THREADS", cores}, // `nproc` prints this, so it reaches `make -j$(nproc)`.
        {"CARGO_BUILD_JOBS", cores},
        {"CMAKE_BUILD_PARALLEL_LEVEL", cores},
        {"GOMAXPROCS", cores},
        {"GOMEMLIMIT", fmt::format("{}MiB", heap)},
        {"PYTEST_XDIST_AUTO_NUM_WORKERS", cores},
        {"PYTHON_CPU_COUNT", cores},
        {"NODE_OPTIONS", fmt::format("--max-old-space-size={}", heap)},
        // A JVM reports JAVA_TOOL_OPTIONS on stderr. It reads the caps itself, but takes only a quarter.
        {"MAVEN_OPTS",
         "-XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAMPercentage=50.0 -XX:ActiveProcessorCount=" + cores},
        {"GRADLE_OPTS", "-Dorg.gradle.workers.max=" + cores},
    };
}

} // namespace loops::attempts
