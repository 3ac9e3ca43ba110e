# mini-swe-agent, which speaks both APIs and prints its own transcript. See docs/presets.md for the keys.
layer: mini-swe-agent
command:
  - mini
  - --yolo
  - --exit-immediately
  - --cost-limit=0  # The gateway holds the caps.
  - --config=mini.yaml
  - --config=environment.timeout=600  # Its own 30 seconds would cut most builds.
  - --config=environment.env.COLUMNS="80"
  - "--model={{api}}/{{model}}"
  - "--output={{out}}/trajectory.json"
  - "--task={{prompt}}"
env:
  COLUMNS: "1000"  # It folds what it prints, and a folded secret would escape masking.
  MSWEA_CONFIGURED: "1"
  MSWEA_SILENT_STARTUP: "1"
  MSWEA_COST_TRACKING: ignore_errors
  MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT: "4"
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True"
  TYPER_STANDARD_TRACEBACK: "1"

# Its exit code is 0 when it gives up, too.
result_file: trajectory.json
results:
  - {when: {info.exit_status: Submitted}, done: "{{info.submission}}"}
  - {when: {info.exit_status: ""}, failed: "it stopped in the middle of its run"}
  - {failed: "it ended with {{info.exit_status}}"}
