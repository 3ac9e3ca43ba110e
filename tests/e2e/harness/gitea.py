"""As much of Gitea's API as a pull request needs that nobody touches. test_gitea.py uses the real one."""

from harness.github import GitHub


class Gitea(GitHub):
    root = "/api/v1"

    def pull(self, index):
        pull = super().pull(index)
        return pull | {"draft": pull["title"].lower().startswith(("wip:", "[wip]"))}

    def status(self, each):
        return {"status" if key == "state" else key: value for key, value in super().status(each).items()}
