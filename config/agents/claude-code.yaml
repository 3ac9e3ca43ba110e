# Anthropic's Claude Code. See docs/presets.md for the keys.
layer: claude-code
api: anthropic
command:
  - claude
  - --print
  - --output-format=stream-json
  - --verbose
  - --dangerously-skip-permissions
  - "--model={{model}}"
  - --disallowedTools=WebSearch,WebFetch
  # For safe mode; without it the hook does nothing. Given here, it outranks a repository's settings.
  - >-
    --settings={"disableAllHooks": false, "hooks": {"PreToolUse": [{"matcher": "Bash|Monitor|PowerShell", "hooks":
    [{"type": "command", "command": "loops-guest screen || exit 2", "timeout": 3600, "onFailure": "block"}]}]}}
env:
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  DISABLE_AUTOUPDATER: "1"
  # The token is good for one model, so subagents and side calls must use that too.
  ANTHROPIC_DEFAULT_HAIKU_MODEL: "{{model}}"
  ANTHROPIC_DEFAULT_OPUS_MODEL: "{{model}}"
  ANTHROPIC_DEFAULT_SONNET_MODEL: "{{model}}"
  CLAUDE_CODE_SUBAGENT_MODEL: "{{model}}"

# `subtype` says "success" after a failed call too, so only `is_error` tells.
results:
  - {when: {type: result, is_error: false}, done: "{{result}}"}
  - {when: {type: result, subtype: success}, failed: "{{result}}"}
  - {when: {type: result}, failed: "{{subtype}} {{errors}}"}

transcript:
  - {when: {type: assistant}, each: message.content}
  - {when: {type: user}, each: message.content}
  - {when: {type: text}, show: "{{text}}"}
  - {when: {type: tool_use, name: Bash}, show: "$ {{input.command}}"}
  - {when: {type: tool_use, name: Read}, show: "[Read] {{input.file_path}}"}
  - {when: {type: tool_use, name: Edit}, show: "[Edit] {{input.file_path}}"}
  - {when: {type: tool_use, name: Write}, show: "[Write] {{input.file_path}}"}
  - {when: {type: tool_use}, show: "[{{name}}] {{input}}"}
  - {when: {type: tool_result}, each: content}
  - {when: {type: system, subtype: api_retry}, show: "[retry {{attempt}}] {{error}}"}
  - {when: {type: result, is_error: true}, show: "[failed] {{result}} {{errors}}"}
  - {when: {type: result}, show: "[finished after {{num_turns}} turns]"}
