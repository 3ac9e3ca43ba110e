"""A home that the first release stored opens whole, and its work is finished."""

import pytest

from harness import released
from harness.home import LOOPS


def assert_holds(new, old, where):
    """Later releases add keys, and keep the ones that there were."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value, f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for place, value in enumerate(old):
            assert_holds(new[place], value, f"{where}[{place}]")
    else:
        assert new == old, where


def finish_the_work(home, origin):
    jobs = {card["name"]: card["id"] for card in home.status()["jobs"]}
    for title in ("asks", "stuck"):
        card = home.task(title)
        assert card["actions"][0]["operation"] == "unblock"
        home.loops("unblock", card["id"], "-m", "Go on.")
    home.loops("approve", jobs["unapproved"])

    def all_done():
        for folder in home.root.glob("state/attempts/*/task"):
            with released.gone_is_fine():
                (folder / "go-all").touch()
        return {card["state"] for card in home.status()["jobs"]} == {"done"}

    home.wait_until(all_done, "every job is done")
    made = {name: origin.files(home.job(job)["branch"]) - {"README.md"} for name, job in jobs.items()}
    assert made == {"finished": {"old.txt"}, "blocked": {"asks.txt", "stuck.txt", "behind.txt"},
                    "unapproved": {"planned.txt"}, "open": {"slow.txt", "next.txt"},
                    "landing": {"first.txt", "second.txt"}}
    assert len(origin.commits(home.job(jobs["landing"])["branch"])) == 2
    assert home.job(jobs["landing"])["verified"]


def agent_outcomes(home, title):
    return [run["outcome"] for run in home.task(title)["attempts"] if run["kind"] == "agent"]


def test_a_stored_home_reads_the_same_and_finishes(home, tmp_path):
    origin, cards = released.unpack(home, tmp_path / "project.git")

    assert_holds(released.cards(home), cards, "cards")
    assert (home.root / "state/board.db.format-1").exists()

    home.start()
    finish_the_work(home, origin)
    # Their work was on its way to landing, so it is not done again.
    assert agent_outcomes(home, "first") == agent_outcomes(home, "second") == ["done"]


@pytest.mark.upgrade
def test_a_daemon_that_is_upgraded_adopts_the_running_agents(home, origin, request):
    home.program = released.build()
    released.fill(home, origin)
    home.stop()
    cards = released.cards(home)
    running = sorted(folder.name for folder in home.root.glob("state/attempts/*"))
    if request.config.option.store_home:
        released.pack(home, origin, cards)

    home.program = LOOPS
    assert_holds(released.cards(home), cards, "cards")
    home.start()
    finish_the_work(home, origin)

    assert agent_outcomes(home, "slow") == ["done"]
    runs = home.task("slow")["attempts"] + home.task("first")["attempts"]
    adopted = [run for run in runs if run["id"] in running]
    assert [(run["kind"], run["outcome"]) for run in adopted] == [("agent", "done"), ("verify", "done")]
