"""What the scripted forges' APIs have in common: routes, refusals and pages."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlencode


@dataclass
class Answer(Exception):
    """A reply that is not a plain document. It is raised, or returned."""
    status: int
    document: object = None  # Bytes are sent as plain text.
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    user: str
    method: str
    url: str  # Without its query.
    query: dict
    body: dict


def route(method, pattern, fields=""):
    """Marks a method of an API. `fields` are the parameters that are documented and served."""
    def mark(function):
        function.route = (method, re.compile(pattern), set(fields.split()))
        return function
    return mark


class Api:
    """In a route, PROJECT stands for the path of the repository, however the client names it."""

    def __init__(self, forge):
        self.forge = forge

    def dispatch(self, call, path):
        for name in dir(type(self)):
            method, pattern, fields = getattr(getattr(type(self), name), "route", (None, None, None))
            if method == call.method and (match := pattern.fullmatch(path)):
                # A real forge ignores what it does not know, which hides a misspelt name.
                if unknown := {*call.query, *call.body} - fields:
                    self.forge.complaints.append(f"{method} {path} does not take {sorted(unknown)}")
                words = [int(word) if word.isdigit() and len(word) < 20 else word for word in match.groups()]
                return getattr(self, name)(call, *words)
        self.forge.complaints.append(f"There is no {call.method} {path}")
        raise self.missing()

    def missing(self):
        return Answer(404, {"message": "Not Found"})

    def one(self, items):
        for item in items:
            return item
        raise self.missing()

    def page(self, call, items, wrap=list):
        """`wrap` makes the document from the items of the page that is asked for."""
        size = min(100, int(call.query.get("per_page", call.query.get("limit", self.usual_page_size))))
        number = int(call.query.get("page", 1))
        following = f"{call.url}?{urlencode(call.query | {'page': number + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > number * size else {}
        return Answer(200, wrap(items[(number - 1) * size:number * size]), link)
