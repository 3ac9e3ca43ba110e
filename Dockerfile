# The daemon's own image, which compose.yaml runs. See docs/compose.md. The sandboxes' images are in images/.
ARG BASE=debian:13-slim

# Leaves the Debian package for BASE in /package. It is compiled, unless PACKAGE names one in build/.
# The classic builder runs every stage, needed or not, so one stage has to hold both ways.
FROM $BASE AS package
ARG PACKAGE=
WORKDIR /src
COPY scripts scripts
RUN [ -n "$PACKAGE" ] || { scripts/check-system.sh && scripts/install.sh build package; }
COPY . .
# git wants these two folders, even if they are empty, before it names the commit.
RUN mkdir -p /package .git/objects .git/refs \
    && if [ -n "$PACKAGE" ]; then cp "$PACKAGE" /package/; \
    else LOOPS_BUILD=compiled ./run package && mv compiled/*.deb /package/ && rm -r compiled; fi

FROM $BASE
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates curl git git-lfs less openssh-client tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=package /package /tmp/package
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/package/*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/package \
    && find /var/lib/agent-loops -mindepth 1 -delete && chown root: /var/lib/agent-loops
COPY packaging/container/entrypoint.sh /usr/local/bin/entrypoint
COPY packaging/container/as-daemon.sh /usr/local/bin/as-daemon
# `docker exec` starts as root, and what root wrote in the home would be closed to the daemon.
RUN printf '#!/bin/sh\nexec as-daemon /usr/bin/loops "$@"\n' >/usr/local/bin/loops \
    && chmod 755 /usr/local/bin/entrypoint /usr/local/bin/as-daemon /usr/local/bin/loops

ENV LOOPS_HOME=/var/lib/agent-loops HOME=/var/lib/agent-loops LANG=C.UTF-8
WORKDIR /var/lib/agent-loops
# Code 1 is only a warning, such as a card that has waited for a person.
HEALTHCHECK --interval=30s --timeout=30s --start-period=30s CMD loops health || [ $? = 1 ]
ENTRYPOINT ["entrypoint"]
CMD ["loops", "serve"]
