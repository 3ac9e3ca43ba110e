# Tools for configuration and its linters.
# Use it with `sandbox: {image: agent-loops/devops}`.
FROM agent-loops/base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ansible-core gettext-base openssh-client rsync shellcheck yamllint \
    && rm -rf /var/lib/apt/lists/*
