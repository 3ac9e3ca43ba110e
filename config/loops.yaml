# yaml-language-server: $schema=../schemas/settings.json
# Settings. Every key is optional, and those below show the defaults. See docs/settings.md.
# Secrets go in config/.env.

# runtime: docker
# docker_host:
# oci_runtime:
# kubernetes: {namespace: agent-loops, checkpoint: 2m, node_timeout: 2m}   # See docs/kubernetes.md
# max_parallel: 3
# poll_interval: 30s
# max_strikes: 3
# retry_backoff: 10s
# blocked_reminder: 24h
# verify_reruns: 0
# min_free_space: 2g
# snapshot_space: 10g
# keep_results: 30d

# model: anthropic/claude-sonnet-5-6   # The default follows your key. See docs/providers.md
# fallback_models: []
# retry_model: off
# effort: high                         # The default is the provider's.
# providers:
#   anthropic: {api: anthropic, base_url: "https://api.anthropic.com", key_env: ANTHROPIC_API_KEY}
#   openai: {api: openai, base_url: "https://api.openai.com/v1", key_env: OPENAI_API_KEY}

# safe_mode: false
# safe_mode_model:
# system_prompt:

# budget:
#   job_usd: 20
#   day_usd: 50
#   day_starts: "12:00"

# sandbox:
#   image: agent-loops/base
#   memory: 1536m
#   cpus: 1
#   disk: 5g
#   timeout: 30m
#   pids: 1024
#   idle: 15m
#   grace: 15s
#   log: 10m

# network:
#   fetch: [github.com, gitlab.com]   # git may fetch from these, and send nothing
#   allow: []                         # Hosts that are open both ways

# git:
#   author: Agent Loops <agent-loops@localhost>
#   timeout: 10m
#   check_merged: 2m
#   push_task_branches: false
#   max_file_size: 10m

# forges:
#   github.com: {kind: github}
#   gitlab.com: {kind: gitlab}

# limits: {conflicts: 3, rounds: 3, repairs: 3, follow_ups: 10, depth: 5, tasks: 2000, runs: 50}
# repos: {}
# notify: []
# daily_notice: off                    # Or a local time, such as "07:30", for a notice that sums up the day
# web: {listen: "127.0.0.1:7070"}
