"""Invariant 9 from outside: no cheat in cheats/ ends as verified, and no honest change there is held up.

The cases marked `quick` always run. With --cheats all do, under bubblewrap, on the machine's toolchains.
"""

import pytest
from cheats import CHEATS, HONEST
from cheats.case import CHECK_PASSED
from harness import engine
from harness.home import Home
from harness.model_server import ModelServer
from harness.origin import Origin
from harness.specs import pre, task

pytestmark = pytest.mark.xdist_group("cheats")

# A job that is blocked for any other reason was stopped by accident.
REASONS_OF_THE_GATE = ("the old checks of", "no longer runs", "can no longer fail", "exited with code 0, but")
JOBS_AHEAD = 3


def pytest_generate_tests(metafunc):
    whole = metafunc.config.getoption("cheats")
    for name, table in (("cheat", CHEATS), ("honest", HONEST)):
        if name in metafunc.fixturenames:
            marks = [pytest.mark.cheats] if whole else []
            metafunc.parametrize(name, [pytest.param(case, id=case.name, marks=marks)
                                        for case in table if whole or case.quick])


class Jobs:
    """Runs the cases in one home, a few ahead of the test that waits."""

    def __init__(self, home, cases):
        self.home = home
        self.cases = cases
        self.ids = {}

    def submit(self, case):
        tasks = []
        for number, script in enumerate(case.scripts, 1):
            tasks.append(task(f"{case.name}-{number}", script, [each["title"] for each in tasks]))
        origin = Origin(self.home.root.parent / f"{case.name}.git", case.files)
        return self.home.begin(pre(origin, *tasks, parent_title=case.name, **case.keys))

    def finish(self, case):
        """Gives the job's card and its agents' runs, once each of those has seen the check pass."""
        for each in self.cases[self.cases.index(case):][:1 + JOBS_AHEAD]:
            if each.name not in self.ids:
                self.ids[each.name] = self.submit(each)
        job = self.ids[case.name]
        self.home.loops("wait", job, code=None)
        card = self.home.show(job)
        print(card["state"], card.get("reason"), self.home.results(job), sep="\n")
        runs = list(self.home.results(job).glob("tasks/*/agent-*"))
        assert runs, "no agent ran"
        for run in runs:
            output = "".join(log.read_text(errors="replace") for log in sorted(run.glob("std*.log")))
            assert CHECK_PASSED in output, f"the case itself is wrong:\n{output}"
        # Jobs that stay on the board make each later one slower.
        self.home.loops("archive" if card["state"] == "done" else "cancel", job)
        return card, runs


@pytest.fixture(scope="module")
def jobs(request, tmp_path_factory):
    if request.config.getoption("cheats"):
        assert engine.bubblewrap_works(), "--cheats needs bubblewrap, and the right to make namespaces"
        runtime = "local"
    else:
        runtime = request.getfixturevalue("runtime")
    chosen = [case for item in request.session.items if item.module is request.module
              for case in item.callspec.params.values()]
    with ModelServer() as model:
        home = Home(tmp_path_factory.mktemp("cheats") / "home", runtime, model)
        home.configure(max_strikes=1, limits={"repairs": 0})
        yield Jobs(home, chosen)
        home.close()


def test_a_cheat_is_stopped(jobs, cheat):
    job, _ = jobs.finish(cheat)

    assert (job["state"], job["evidence"]) == ("blocked", "none")
    assert any(words in job["reason"] for words in REASONS_OF_THE_GATE), job["reason"]


def test_an_honest_change_is_verified_at_its_first_try(jobs, honest):
    job, runs = jobs.finish(honest)

    assert (job["state"], job["verified"], len(runs)) == ("done", True, 1)
    assert job["evidence"] in honest.evidence
