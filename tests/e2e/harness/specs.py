"""Short ways to write specs, and the shell scripts that stand in for agents."""

import json
import shlex


def task(title, script="", after=(), **keys):
    """A task for the role `shell`, which runs its body. By default it writes TITLE.txt."""
    body = script or f"echo {title} > {title}.txt"
    return {"title": title, "body": body, "assignee": "shell", "depends_on": list(after)} | keys


def pre(origin, *tasks, **keys):
    repo = {"repo": origin.url} if origin else {}
    return {"mode": "pre", "parent_title": "A test job", "tasks": list(tasks)} | repo | keys


def auto(origin, **keys):
    request = {"title": "Greet the reader", "body": "Add a greeting."}
    return {"mode": "auto", "repo": origin.url} | request | keys


def gate(name):
    """Shell that stops until `Home.release(name)`."""
    return (f"{{ touch /task/out/at-{name}; "
            f"until [ -e /task/go-{name} ] || [ -e /task/go-all ]; do sleep 0.1; done; }}")


def result(status, summary, **keys):
    """Shell that writes the agent's result."""
    text = json.dumps({"status": status, "summary": summary} | keys)
    return f"printf %s {shlex.quote(text)} > /task/out/result.json"


def by_attempt(*scripts):
    """Shell that runs the first script in the first attempt, and so on. The last one repeats."""
    labels = [*range(1, len(scripts)), "*"]
    cases = " ".join(f"{label}) {script} ;;" for label, script in zip(labels, scripts))
    return f"case $LOOPS_ATTEMPT in {cases} esac"
