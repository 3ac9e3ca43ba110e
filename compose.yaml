# `docker compose up -d` runs the daemon, with ./home as its home. See docs/compose.md.
# Put your own changes in compose.override.yaml, and keys in home/config/.env.
services:
  loops:
    image: ${LOOPS_IMAGE:-agent-loops}
    pull_policy: never
    build:
      context: .
      args:
        BASE: ${LOOPS_BASE:-debian:13-slim}
        PACKAGE: ${LOOPS_PACKAGE:-}
    restart: unless-stopped
    stop_grace_period: 30s
    # The dashboard then listens on the machine's own loopback, where no other container reaches it, and
    # the daemon reaches a model or a forge there.
    network_mode: host
    # SELinux would keep the engine's socket from the container.
    security_opt: ["label=disable"]
    volumes:
      - ${LOOPS_HOME:-./home}:/var/lib/agent-loops
      # Sandboxes are started beside this container, so they outlive it.
      - type: bind
        source: ${LOOPS_DOCKER_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock
      # The daily budget and the times shown follow the machine's zone.
      - type: bind
        source: /etc/localtime
        target: /etc/localtime
        read_only: true
    logging:
      driver: json-file
      options: {max-size: 10m, max-file: "3"}
