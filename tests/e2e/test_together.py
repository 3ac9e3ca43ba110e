"""`loops inbox`, and the morning merge of its branches."""

import json

from harness.specs import pre, task

# Each job passes by itself.
VERIFY = "! { test -e left && test -e right; }\ntest ! -e old || test ! -e new"


def test_it_says_which_branches_merge_green_and_which_pair_clashes(home, origin):
    origin.commit({"shared.txt": "base\n"})
    scripts = {"plain": "", "left": "touch left", "one": "echo 1 > shared.txt", "right": "touch right",
               "two": "echo 2 > shared.txt", "old": "touch old"}
    ids = {name: home.begin(pre(origin, task(name, script), verify=VERIFY))
           for name, script in scripts.items()}
    for job in ids.values():
        home.wait(job)
    origin.commit({"new": ""})
    before = origin.git("for-each-ref")

    [group] = json.loads(home.loops("inbox", "--together", "--json", code=1).stdout)["groups"]

    assert group["green"] == [ids["plain"], ids["left"], ids["one"]] and group["base"] == origin.tip("main")
    assert [(each["job"], each["clash"], each["with"]) for each in group["clashes"]] == [
        (ids["right"], "red", [ids["left"]]), (ids["two"], "conflict", [ids["one"]]), (ids["old"], "red", [])]
    assert origin.git("for-each-ref") == before and not home.containers()

    for name in ("right", "two", "old", "left"):
        home.loops("archive", ids[name])
    said = home.loops("inbox", "--together", "--repo", origin.url).stdout
    assert "merge green" in said and said.index(ids["plain"]) < said.index(ids["one"])
    assert {item["card"] for item in json.loads(home.loops("inbox", "--json").stdout)["items"]} == {
        ids["plain"], ids["one"]}


def test_an_empty_inbox_says_so(home):
    assert "Nothing needs you" in home.loops("inbox").stdout
    assert "No pushed branch" in home.loops("inbox", "--together").stdout
