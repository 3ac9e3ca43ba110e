"""Roles and tasks for the two agents in littleclip/, which do what their task's body says."""

import json
import shutil
from pathlib import Path

COMMANDS = {"python": "python3 -IS run.py", "node": "node agents/clip/run.js"}


def install(home, language="python", name="clip", **keys):
    shutil.copytree(Path(__file__).parents[1] / "littleclip", home.root / "agents/clip", dirs_exist_ok=True)
    folder = {"dir": "agents/clip"} if language == "python" else {}
    home.role(name, COMMANDS[language], **{"agent": "littleclip", "max_runs_per_minute": 0} | folder | keys)


def says(output="ok", **keys):
    return {"print": json.dumps({"output": output} | keys) + "\n"}


def child(title, *steps, **keys):
    return {"title": title, "body": json.dumps(steps or [says()], ensure_ascii=False), "agent": "clip"} | keys


def job(*children, **keys):
    tasks = [{"title": each["title"], "body": each["body"], "assignee": each["agent"]} for each in children]
    return {"tasks": tasks} | keys


def inputs(home, title):
    """The AgentInput that each run of a task read."""
    logs = [run / "stderr.log" for run in home.runs(title)]
    return [json.loads(log.read_text())["input"] for log in logs if log.exists()]
