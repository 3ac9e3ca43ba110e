"""How each kind of agent is told the gate's rules, and declares that old checks had to change."""

import json

from harness.calc import SUBTRACT, calc_job
from harness.model_server import Reply, bash
from harness.specs import pre, task


def reasons(home, job):
    return [each["reason"] for each in home.show(job["id"])["evidence_detail"]["declarations"]]


def test_the_built_in_agent_declares_in_finish_where_none_is_no_reason(home, origin, model):
    def finish(reason):
        return Reply(calls=[("finish", {"status": "done", "summary": "Did", "changed_checks": reason})])

    model.script(bash(SUBTRACT), finish("None."), finish("It subtracts now"))

    job = home.run(calc_job(origin, task("a", "Subtract.", assignee="backend"), proof="off"))

    assert reasons(home, job) == ["It subtracts now"] and len(home.runs("a")) == 2
    assert "`changed_checks` of `finish`" in model.requests[0].body["system"][0]["text"]


def test_a_littleclip_agent_declares_beside_its_output(home, origin):
    output = json.dumps({"output": "Did", "changed_checks": "It subtracts now"})
    home.role("clip", ["sh", "-ec", f"{SUBTRACT}; echo '{output}'"], agent="littleclip")

    job = home.run(calc_job(origin, task("a", "Subtract.", assignee="clip"), proof="off"))

    assert reasons(home, job) == ["It subtracts now"]


def test_a_program_is_told_the_rules_and_a_slip_in_declaring_is_explained(home, origin):
    slips = ("done Did --changed-checks", "done --changed-checks '' Did", "failed --changed-checks Why No")
    script = "".join(f"if loops-guest {slip}; then exit 1; fi; " for slip in slips) + "touch a.txt"

    home.run(pre(origin, task("a", script), verify="true", sealed="LICENSE", checks="golden"))

    [run] = home.runs("a")
    assert (run / "stderr.log").read_text().count("as in: loops-guest done --changed-checks") == 3
    assert all(words in (run / "prompt.md").read_text() for words in ("--changed-checks", "LICENSE"))
    assert home.contexts("a")[0]["checks"] == {"guarded": True, "patterns": ["golden"], "sealed": ["LICENSE"],
                                               "proof": "report", "may_change": False}
