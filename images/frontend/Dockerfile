# Node.js and its package manager.
# Use it with `sandbox: {image: agent-loops/frontend}`.
FROM agent-loops/base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        nodejs npm \
    && rm -rf /var/lib/apt/lists/*
