"""A public git host: anyone may fetch its one repository, and anyone may push to it."""

from urllib.parse import urlsplit

from harness.forge import Forge


class PublicHost(Forge):
    def __init__(self, origin):
        super().__init__("gitea", origin)

    def answer(self, request, handler):
        address = urlsplit(request.path)
        if address.path.startswith("/team/shelf.git/"):
            self.serve_git(request, address.path.removeprefix("/team/shelf.git"), handler)
        elif address.path.startswith("/team/old-name.git/"):
            moved = self.url + request.path.replace("old-name", "shelf")
            handler.send_json(301, {}, {"Location": moved})
        else:
            handler.send_json(404, {"message": "Not found"})
