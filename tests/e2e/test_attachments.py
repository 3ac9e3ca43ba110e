"""Files that come with a spec, and images that a model looks at."""

import base64
import json
import shutil

import pytest

from harness.api import Api
from harness.home import KEYS
from harness.model_server import Reply, bash, finish, plan
from harness.specs import auto, pre, task

PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
PNG = base64.b64decode(PICTURE)
LOOK = Reply(calls=[("read", {"path": "/task/attachments/shot.png"})])
COPY = "cp /task/attachments/* ."


def spec_file(folder, spec, files):
    """Writes a spec that attaches `files` into a folder that is not the current one."""
    for name, content in files.items():
        (folder / "specs" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "specs" / name).write_bytes(content)
    (folder / "specs/job.json").write_text(json.dumps({"attachments": list(files)} | spec))
    return folder / "specs/job.json"


def submit(home, file):
    home.start()
    return home.loops("submit", file).stdout.strip()


def taken_in(home, count):
    """The jobs, once the queue has accepted or rejected `count` specs."""
    def settled():
        log = home.daemon_log.read_text()
        return log.count(" as job ") + log.count("rejected ") >= count
    home.wait_until(settled, "the specs are taken in")
    return home.status()["jobs"]


@pytest.mark.parametrize("provider, form", [
    ("anthropic", "messages"), ("openai", "responses"), ("openai", "chat_completions")])
def test_the_planner_and_the_agent_see_a_screenshot(home, origin, model, tmp_path, provider, form):
    home.configure(model=f"{provider}/scripted", providers={provider: {"format": form}})
    model.script(plan(task("a", assignee="frontend")), LOOK, bash("touch a.txt"), finish("Done."))
    file = spec_file(tmp_path, auto(origin), {"pictures/shot.png": PNG, "the error.log": b"Overflow at 7\n"})

    job = home.wait(submit(home, file))

    planning, opening, after_the_look, _ = model.requests
    assert PICTURE in planning.text and "Overflow at 7" in planning.text
    assert "/task/attachments/shot.png" in opening.text and "/task/attachments/the error.log" in opening.text
    assert PICTURE in after_the_look.text
    assert sorted(home.contexts("a")[0]["attachments"]) == ["shot.png", "the error.log"]
    assert origin.files(job["branch"]) == {"README.md", "a.txt"}


def test_a_model_that_takes_no_images_is_told_so_and_goes_on(home, origin, model, tmp_path):
    model.script(LOOK, Reply(status=400, text="This model does not support image input."),
                 bash("touch a.txt"), finish("Done."))
    file = spec_file(tmp_path, pre(origin, task("a", assignee="backend")), {"shot.png": PNG})

    home.wait(submit(home, file))

    assert [PICTURE in request.text for request in model.requests] == [False, True, False, False]
    assert "cannot see it" in model.requests[2].text
    assert home.task("a")["strikes"] == 0


def test_a_faulty_attachment_is_refused_by_name(home, origin, tmp_path):
    key = KEYS["OPENAI_API_KEY"]
    files = {"a.txt": b"a", "other/a.txt": b"b", "huge.bin": bytes(10 * 2**20 + 1), "debug.log": key.encode()}
    faults = {"missing.png": ["missing.png"], "other:": ["other"], "same name": ["a.txt", "other/a.txt"],
              "huge.bin": ["huge.bin"], "debug.log": ["debug.log"], "limit of 20": ["a.txt"] * 21}

    for words, paths in faults.items():
        file = spec_file(tmp_path, pre(origin, task("a"), attachments=paths), files)
        refusal = home.loops("submit", file, code=2).stderr
        assert words in refusal and key not in refusal
    assert home.status()["jobs"] == []


def test_specs_in_the_queue_share_a_file_beside_them(home, origin):
    home.drop("rows.csv", "1,2\n")
    for name in "ab":
        home.drop(f"{name}.json", pre(origin, task(name, COPY), attachments=["rows.csv"]))
    home.start()

    jobs = taken_in(home, 2)

    assert [origin.read(home.wait(job["id"])["branch"], "rows.csv") for job in jobs] == ["1,2\n"] * 2
    assert [file for file in (home.root / "queue").iterdir() if file.is_file()] == []
    assert len(list(home.root.glob("queue/accepted/*-rows.csv"))) == 1


@pytest.mark.parametrize("name, content", [("reply.json", '{"error": 7}\n'), ("design.md", "# Design\n")],
                         ids=["json", "markdown"])
def test_an_attachment_in_the_queue_is_not_taken_for_a_spec(home, origin, name, content):
    home.drop(name, content)
    home.drop("a.json", pre(origin, task("a", COPY), attachments=[name]))
    home.start()

    home.wait_until(lambda: list(home.root.glob("queue/*ed/*a.json")), "the spec is taken in")

    assert list(home.root.glob("queue/rejected/*")) == []
    [job] = home.status()["jobs"]
    assert origin.read(home.wait(job["id"])["branch"], name) == content


def test_a_spec_in_the_queue_reaches_no_file_elsewhere(home, origin, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("Not for a job.\n")
    (home.root / "queue/link.txt").symlink_to(private)
    (home.root / "queue/folder").symlink_to(home.root)
    for number, path in enumerate([str(private), "../../private.txt", "link.txt", "folder/../private.txt"]):
        home.drop(f"{number}.json", pre(origin, task("a", COPY), attachments=[path]))
    home.start()

    assert taken_in(home, 4) == []
    assert home.daemon_log.read_text().count("attachments: ") == 4


def test_the_api_takes_no_attachments(home, origin, tmp_path):
    (tmp_path / "private.txt").write_text("Not for a job.\n")
    spec = pre(origin, task("a", COPY), attachments=[str(tmp_path / "private.txt")])
    api = Api(home)

    for route in ("/api/check", "/api/submit"):
        assert "cannot name the server's files" in api.post(route, spec, status=403)["error"]
    assert home.status()["jobs"] == []


def test_an_assistant_attaches_nothing(home, origin, tmp_path):
    (tmp_path / "private.txt").write_text("Not for a job.\n")
    spec = pre(origin, task("a", COPY), attachments=[str(tmp_path / "private.txt")])
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
            "params": {"name": "submit", "arguments": {"spec": spec}}}

    answer = home.loops("mcp", stdin=json.dumps(call)).stdout

    assert "cannot name the server's files" in answer
    assert home.status()["jobs"] == []


def test_a_backup_holds_the_attachments(home, origin, tmp_path):
    script = '[ "$LOOPS_ATTEMPT" = 1 ] && loops-guest blocked Well? || base64 -w0 /task/attachments/* > shot'
    job = submit(home, spec_file(tmp_path, pre(origin, task("a", script)), {"shot.png": PNG}))
    home.wait(job, "blocked")
    home.loops("backup", tmp_path / "backup.db")
    home.stop()
    shutil.rmtree(tmp_path / "specs")
    for file in home.root.glob("state/board.db*"):
        file.unlink()
    shutil.copy(tmp_path / "backup.db", home.root / "state/board.db")

    home.start()
    home.loops("unblock", job)

    assert origin.read(home.wait(job)["branch"], "shot") == PICTURE
