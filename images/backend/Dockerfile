# Compilers and database clients.
# Use it with `sandbox: {image: agent-loops/backend}`.
FROM agent-loops/base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        build-essential pkg-config postgresql-client python3-dev python3-pip python3-pytest sqlite3 \
    && rm -rf /var/lib/apt/lists/*
