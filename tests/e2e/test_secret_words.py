"""Secrets whose values are words, which also turn up in names, paths and files."""

import json

from harness.specs import pre, result, task

ENV = {"P": "${DB_PASSWORD}"}


def script_role(home, name):
    home.role(name, ["sh", "-c", 'echo "It is $P" > db.txt'], env=ENV)


def test_a_well_known_default_is_no_secret(home, origin):
    home.keep_secrets(DB_PASSWORD="postgres")
    script_role(home, "postgres")
    document = task("Document postgres", "mkdir docs; echo Use postgres > docs/postgres.md",
                    artifacts=["docs/postgres.md"])

    job = home.run(pre(origin, task("a", assignee="postgres"), document,
                       name="postgres-16", verify="echo postgres"))

    assert origin.read(job["branch"], "db.txt") == "It is postgres\n"
    assert origin.read(job["branch"], "docs/postgres.md") == "Use postgres\n"
    assert "[secret]" not in json.dumps(home.status()) + home.summary(job["id"])


def test_a_role_named_like_a_secret_runs_and_its_card_says_which_secret_kept_a_file_out(home, origin):
    home.keep_secrets(DB_PASSWORD="walrus")
    home.role("walrus-admin", ["sh", "-c", "echo $P > db.txt; touch walrus.md other.txt"], env=ENV)

    job = home.run(pre(origin, task("Feed the walrus", "-", assignee="walrus-admin")))

    assert {"db.txt", "walrus.md", "other.txt"} & origin.files(job["branch"]) == {"other.txt"}
    card = home.task("Feed the [secret]")
    assert sorted(card["notes"]) == ["left out [secret].md: its name holds the secret DB_PASSWORD",
                                     "left out db.txt: holds the secret DB_PASSWORD"]
    pages = [home.root / "BOARD.md", *(path for path in home.results(job["id"]).rglob("*") if path.is_file())]
    assert [page for page in pages if b"walrus" in page.read_bytes()] == []
    assert "walrus" not in origin.git("log", "--patch", job["branch"]) + json.dumps(home.status())


def test_a_secret_that_is_a_plain_word_draws_a_warning_and_cannot_name_an_artifact(home, origin):
    home.keep_secrets(DB_PASSWORD="walrus")
    script_role(home, "db")
    child = task("child", "touch walrus.md", artifacts=["walrus.md"])

    refusal = home.loops("submit", "-", stdin=json.dumps(pre(origin, child)), code=2).stderr
    assert 'artifacts: "[secret].md" holds the secret DB_PASSWORD' in refusal

    checked = home.loops("check", "-", stdin=json.dumps(pre(origin, task("a"))))
    assert "DB_PASSWORD is a plain word" in checked.stdout + checked.stderr


def test_a_key_that_is_stored_as_written_cannot_hold_a_secret(home, origin):
    home.keep_secrets(DB_PASSWORD="walrus")
    script_role(home, "db")

    for key, value in {"image": "walrus:1", "allow": ["walrus.example"], "protected": ["walrus/**"]}.items():
        spec = json.dumps(pre(origin, task("a"), **{key: value}))
        refusal = home.loops("submit", "-", stdin=spec, code=2).stderr
        assert f'{key}: "[secret]' in refusal and "holds the secret DB_PASSWORD" in refusal

    assert home.status()["jobs"] == []


def test_a_task_handed_to_a_role_named_like_a_secret_says_why_it_cannot_run(home, origin):
    home.keep_secrets(DB_PASSWORD="walrus")
    script_role(home, "walrus")
    hands_on = result("done", "Split", tasks=[task("child", assignee="wal@rus")])
    script = f"{hands_on}; sed -i s/@// /task/out/result.json; touch a.txt"

    home.run(pre(origin, task("parent", script), verify="true"), "blocked")

    assert "holds the value of a secret" in home.task("child")["reason"]
