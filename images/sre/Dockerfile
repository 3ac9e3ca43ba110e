# Tools for alert rules, logs and scripts.
# Use it with `sandbox: {image: agent-loops/sre}`.
FROM agent-loops/base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        gawk prometheus python3-yaml shellcheck sqlite3 yamllint \
    && rm -rf /var/lib/apt/lists/*
