"""A LittleCLIP agent whose task's body lists what to do in each run. It copies its input to stderr."""

import json
import os
import sys
import time

given = json.loads(sys.stdin.buffer.read())
print(json.dumps({"input": given, "task_id": os.environ["TASK_ID"]}), file=sys.stderr, flush=True)
steps = json.loads(given["task_body"])
step = steps[min(len(given["execution_history"]), len(steps) - 1)]
if "mark" in step:
    with open(step["mark"], "a") as marks:
        marks.write("started\n")
while "await" in step and not os.path.exists(step["await"]):
    time.sleep(0.05)
sys.stdout.buffer.write(("debug\n" * step.get("noise", 0) + step.get("print", "")).encode())
sys.exit(step.get("exit", 0))
