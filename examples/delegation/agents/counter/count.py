"""Counts the words of its task. It speaks LittleCLIP's protocol."""

import json
import sys

words = json.load(sys.stdin)["task_body"].split()
print(json.dumps({"output": f"{len(words)} words"}))
