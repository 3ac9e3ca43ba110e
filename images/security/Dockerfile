# Static analysers and tools for inspecting files.
# Use it with `sandbox: {image: agent-loops/security}`.
FROM agent-loops/base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bandit binutils cppcheck file flawfinder openssl python3-pip shellcheck \
    && rm -rf /var/lib/apt/lists/*
