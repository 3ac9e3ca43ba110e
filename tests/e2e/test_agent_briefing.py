"""What the built-in agent is told about the project, its sandbox and the work around it."""

import re

from harness.model_server import Reply, bash, finish
from harness.specs import gate, pre, task

TOUCH = bash("touch a.txt")


def agent(title="a", **keys):
    return task(title, "Do the work.", assignee="backend", **keys)


def system(request):
    return request.body["system"][0]["text"]


def prompt(request):
    return request.body["messages"][0]["content"][0]["text"]


def section(request, title):
    return prompt(request).split(f"\n## {title}\n")[1].split("\n## ")[0]


def answers(request):
    return [block["content"] for block in request.body["messages"][-1]["content"]
            if block["type"] == "tool_result"]


def rules_in(text):
    return re.findall(r"RULE-(\w+)", text)


def test_the_top_instructions_come_with_their_imports(home, origin, model):
    origin.commit({
        "AGENTS.md": "RULE-top. See @docs/style.md, and ask @nobody.\n```\n@docs/sample.md\n```\n"
                     "@../../task/context.json\n",
        "CLAUDE.md": "RULE-copy\n",
        "docs/style.md": "RULE-style\r\n@naming.md\r\n",
        "docs/naming.md": "RULE-naming @../AGENTS.md\n".encode("utf-16"),
        "docs/sample.md": "RULE-sample\n",
        ".github/CONTRIBUTING.rst": "RULE-contributing\n"})
    model.script(TOUCH, finish("Done."))

    home.run(pre(origin, agent()))

    assert rules_in(model.requests[0].text) == ["top", "style", "naming"]
    assert ".github/CONTRIBUTING.rst" in system(model.requests[0])
    assert "Do the work." not in system(model.requests[0])


def test_a_folders_instructions_come_once_when_the_agent_gets_there(home, origin, model):
    origin.commit({
        "planned/AGENTS.md": "RULE-planned\n", "elsewhere/AGENTS.md": "RULE-elsewhere\n",
        "web/AGENTS.md": "RULE-web @../common.md\n", "common.md": "RULE-common\n",
        "web/ui/CLAUDE.md": "RULE-ui\n", "web/ui/page.txt": "page\n",
        "api/AGENTS.md": "RULE-api\n", "jobs/AGENTS.md": "RULE-jobs\n",
        "node_modules/left/AGENTS.md": "RULE-dependency\n", "node_modules/left/index.js": "\n"})
    model.script(Reply(calls=[
        ("read", {"path": "web/ui/page.txt"}),
        ("edit", {"path": "./web/ui/page.txt", "old_text": "page", "new_text": "leaf"}),
        ("write", {"path": "api/new/route.txt", "content": "route\n"}),
        ("bash", {"command": "(cd jobs&&touch nightly.txt)"}),
        ("read", {"path": "node_modules/left/index.js"}),
    ]), finish("Done."))

    home.run(pre(origin, agent(files=["planned/new.txt"])))

    assert rules_in(model.requests[0].text) == ["planned"]
    assert [rules_in(answer) for answer in answers(model.requests[1])] == [
        ["web", "common", "ui"], [], ["api"], ["jobs"], []]


def test_a_fresh_context_gets_a_folders_instructions_again(home, origin, model):
    origin.commit({"AGENTS.md": "RULE-top\n", "web/AGENTS.md": "RULE-web\n"})
    model.script(bash("touch web/a.txt", input_tokens=199_000), Reply(text="I made one file."),
                 bash("touch web/b.txt"), finish("Done."))
    home.configure(providers={"anthropic": {"context_window": 200_000}})

    home.run(pre(origin, agent()))

    assert "I made one file." in prompt(model.requests[2])
    assert [rules_in(request.text) for request in model.requests[2:]] == [["top"], ["top", "web"]]


def test_the_agent_is_told_of_its_sandbox(home, origin, model):
    home.configure(network={"allow": ["packages.example"]}, sandbox={"timeout": "17m", "memory": "768m"})
    model.otherwise = lambda request: finish("Done.") if answers(request) else bash(
        "touch a.txt; cat " + re.search(r"Its output is in (\S+)\.", prompt(request))[1])

    home.run(pre(origin, agent(), setup="expr 4000 + 321", verify="test -e README.md"))

    rules = section(model.requests[0], "How this run works")
    for words in ("packages.example", "17m", "768", "expr 4000 + 321", "test -e README.md"):
        assert words in rules
    assert re.search(r"it took \d", rules)
    assert "4321" in answers(model.requests[1])[0]


def test_the_agent_is_told_of_the_tasks_beside_it(home, origin, model):
    model.script(TOUCH, finish("Done."))
    job = home.begin(pre(origin, task("Paint", f"{gate('paint')}; touch wall.txt", files=["wall.txt"]),
                         task("Dry", after=["Paint"]), task("Sweep", f"{gate('sweep')}; touch floor.txt"),
                         agent(after=["Sweep"])))
    home.reach("paint")
    home.release("sweep")
    home.wait_for_state("a", "done")
    home.release("paint")
    home.wait(job)

    others = section(model.requests[0], "The job's other tasks")
    assert re.findall(r"^- (\w+)", others, re.MULTILINE) == ["Paint", "Dry"]
    assert "Paint (running): wall.txt" in others


def test_in_a_conflict_the_agent_learns_what_the_other_task_was_for(home, origin, model):
    model.script(bash(f"echo moon > sky.txt; {gate('lose')}"), finish("Done."),
                 bash("echo sun moon > sky.txt"), finish("Merged."))
    winner = f"{gate('win')}; echo sun > sky.txt; loops-guest done \"Lit at $((3 + 3)) sharp\" # For farmers"
    job = home.begin(pre(origin, task("Daylight", winner), task("Bystander"), agent()))
    home.reach("lose")
    home.release("win")
    home.wait_for_state("Daylight", "done")
    home.wait_for_state("Bystander", "done")
    home.release("lose")

    assert origin.read(home.wait(job)["branch"], "sky.txt") == "sun moon\n"
    conflicts = section(model.requests[2], "Merge conflicts")
    for words in ("sky.txt", "Daylight", "For farmers", "Lit at 6 sharp"):
        assert words in conflicts
    assert "Bystander" not in conflicts


def test_a_long_request_and_thread_are_cut_to_a_small_window(home, origin, model):
    window = 16_000
    home.configure(providers={"anthropic": {"context_window": window, "max_output": 2000}})
    model.script(bash("touch a.txt; grep -o 'Remark 0\\.' /task/context.json"), finish("Done."))
    log = "a line of a pasted log\n"
    home.loops("pause")
    job = home.begin(pre(origin, task("a", f"The start.\n{log * 2500}The end.", assignee="backend")))
    [card] = home.wait_until(home.tasks, "the task is on the board")
    for number in range(12):
        home.loops("comment", card["id"], f"Remark {number}. {log * 300}")
    home.loops("comment", card["id"], "Use metres.")
    home.loops("resume")
    home.wait(job)

    assert len(model.requests[0].data) < 3 * (window - 2000)
    for words in ("The start.", "The end.", "Remark 11.", "Use metres.", "the rest is in"):
        assert words in prompt(model.requests[0])
    assert "Remark 0." in answers(model.requests[1])[0]


def test_effort_is_medium_unless_the_settings_or_the_role_say_otherwise(home, origin, model):
    for name, keys in {"plain": {}, "deep": {"effort": "high"}, "unset": {"effort": "default"}}.items():
        home.write(f"roles/{name}.yaml", {"description": "A model", "agent": "builtin"} | keys)
    model.otherwise = lambda request: Reply(calls=[("finish", {"status": "no_change", "summary": "None."})])

    home.run(pre(origin, task("a", assignee="plain"), task("b", after=["a"], assignee="deep"),
                 task("c", after=["b"], assignee="unset")))
    home.stop()
    home.configure(effort="low")
    home.run(pre(origin, task("d", assignee="plain")))

    assert [request.body.get("output_config", {}).get("effort") for request in model.requests] == [
        "medium", "high", None, "low"]
