# Test runners and coverage.
# Use it with `sandbox: {image: agent-loops/qa}`.
FROM agent-loops/base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bats nodejs npm python3-coverage python3-hypothesis python3-pip python3-pytest \
    && rm -rf /var/lib/apt/lists/*
