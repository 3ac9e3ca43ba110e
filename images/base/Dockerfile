# The default sandbox image. Where FROM cannot be pulled, the same PACKAGES are bootstrapped from
# the machine's own apt sources.
FROM debian:stable-slim
ARG PACKAGES="bash ca-certificates curl git jq less make patch procps python3 python3-venv \
    ripgrep unzip xz-utils"
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $PACKAGES \
    && rm -rf /var/lib/apt/lists/*
ENV LANG=C.UTF-8
CMD ["bash"]
