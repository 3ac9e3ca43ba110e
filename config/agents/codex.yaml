# OpenAI's Codex. See docs/presets.md for the keys.
layer: codex
api: openai
command: [codex, exec, --json, --dangerously-bypass-approvals-and-sandbox, "--model={{model}}", "-"]
files:
  # It ignores OPENAI_BASE_URL.
  .codex/config.toml: |
    model_provider = "gateway"
    web_search = "disabled"
    # A login shell would reset PATH, and lose the toolchain and loops-guest.
    allow_login_shell = false
    check_for_update_on_startup = false

    [analytics]
    enabled = false

    [features]
    apps = false
    plugins = false

    [model_providers.gateway]
    name = "Agent Loops"
    base_url = "{{openai_base_url}}"
    env_key = "OPENAI_API_KEY"
    wire_api = "responses"

results:
  - {when: {type: turn.completed}, done: ""}
  - {when: {type: turn.failed}, failed: "{{error.message}}"}

transcript:
  - {when: {type: item.started, item.type: command_execution}, show: "$ {{item.command}}"}
  - {when: {type: item.completed}, each: item}
  - {when: {type: command_execution, exit_code: 0}, show: "{{aggregated_output}}"}
  - {when: {type: command_execution}, show: "{{aggregated_output}}[exit code {{exit_code}}]"}
  - {when: {type: agent_message}, show: "{{text}}"}
  - {when: {type: reasoning}, show: "{{text}}"}
  - {when: {type: file_change}, show: "[edit] {{changes}}"}
  - {when: {type: mcp_tool_call}, show: "[{{tool}}] {{arguments}}"}
  - {when: {type: error}, show: "[error] {{message}}"}
  - {when: {type: turn.failed}, show: "[failed] {{error.message}}"}
