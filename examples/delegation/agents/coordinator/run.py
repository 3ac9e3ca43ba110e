"""Hands each paragraph to a counter, then reports. It speaks the native protocol."""

import json
import os
from pathlib import Path

context = json.loads(Path(os.environ["LOOPS_TASK_DIR"], "context.json").read_text())
children = context["children"]
result: dict[str, object]

if not children:
    tasks = [{"title": f"Paragraph {number}", "body": text, "assignee": "counter"}
             for number, text in enumerate(context["task"]["body"].split("\n\n"), start=1)]
    result = {"status": "done", "summary": f"Handed out {len(tasks)} paragraphs", "tasks": tasks}
elif failed := [child["title"] for child in children if child["state"] != "done"]:
    result = {"status": "blocked", "summary": "Not counted: " + ", ".join(failed)}
else:
    Path("REPORT.md").write_text("".join(f"- {child['title']}: {child['summary']}\n" for child in children))
    result = {"status": "done", "summary": "Wrote REPORT.md"}

Path(os.environ["LOOPS_RESULT"]).write_text(json.dumps(result))
