"""What a scripted forge knows of its one repository, and what people and CI do there."""

import functools
import itertools
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta

USERS = {"owner": 11, "bot": 12, "stranger": 13}  # Their ids.
RIGHTS = {"owner": "admin", "bot": "write", "stranger": "read"}


@dataclass(eq=False)
class Comment:
    id: int
    at: datetime
    author: str
    body: str
    review: "Review | None" = None
    first: "Comment | None" = None  # Of its thread, if it is a reply.
    path: str = ""
    line: int = 0
    commit: str = ""
    is_hidden: bool = False  # GitLab leaves out a note that refers to what its reader may not see.
    is_internal: bool = False


@dataclass(eq=False)
class Review:
    id: int
    at: datetime
    author: str
    body: str
    state: str  # As GitHub names it.


@dataclass
class Event:
    id: int
    at: datetime
    author: str
    kind: str  # labeled, unlabeled, renamed, edited, or ticked for an edit that also ticks a box.
    text: str = ""  # The label, or the earlier title.


@dataclass(eq=False)
class Topic:
    """An issue, or the conversation of a pull request."""
    number: int
    at: datetime
    author: str
    title: str = ""
    body: str = ""
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    events: list = field(default_factory=list)
    is_confidential: bool = False
    is_deleted: bool = False

    @property
    def updated_at(self):
        return max(each.at for each in [self, *self.comments, *self.events])

    def said_by(self, author):
        """The texts of that user's comments outside threads."""
        return [each.body for each in self.comments if each.author == author and not each.path]

    def replies_to(self, first):
        return [each.body for each in self.comments if each.first is first]


@dataclass
class Check:
    id: int
    commit: str
    name: str
    state: str  # pending, success or failure.
    description: str = ""
    log: str | None = None  # A job of the forge's own CI has one, and a commit status has none.


def at_once(method):
    @functools.wraps(method)
    def locked(self, *arguments, **keys):
        with self.lock:
            return method(self, *arguments, **keys)
    return locked


class Project:
    def __init__(self, origin, numbers_apart):
        self.origin = origin
        self.lock = threading.RLock()  # While a test holds it, no call of the API is answered.
        self.name = "team/shelf"
        self.pulls = []  # Each as the client last described it.
        self.talks = []  # The `Topic` of each.
        self.closed = set()  # Indexes into `pulls`.
        self.merged = set()
        self.trial_merges = {}  # By index, the commit on which GitLab last ran a merged results pipeline.
        self.issues = []
        self.checks = []
        self.ids = itertools.count(5_000_000_000)  # The real ones do not fit in 32 bits either.
        self.pull_numbers = itertools.count(1)
        self.issue_numbers = itertools.count(1) if numbers_apart else self.pull_numbers
        self.clock = datetime(2025, 3, 1)
        self.pace = timedelta(seconds=2)  # The time from one thing that happens to the next.

    def stamp(self):
        """An id and a time for something new."""
        self.clock += self.pace
        return next(self.ids), self.clock

    def has_commit(self, commit):
        return commit in self.origin.git("rev-list", "--all").split()

    def add_pull(self, author, fields):
        self.talks.append(Topic(next(self.pull_numbers), self.stamp()[1], author))
        self.pulls.append(fields)
        return len(self.pulls) - 1

    def ends(self, index):
        """The names of a pull request's branch and of its base."""
        pull = self.pulls[index]
        return pull.get("head") or pull["source_branch"], pull.get("base") or pull["target_branch"]

    def body(self, index=0):
        return self.pulls[index].get("body") or self.pulls[index]["description"]

    # What people and CI do

    @at_once
    def comment(self, topic, author, body, **keys):
        topic.comments.append(Comment(*self.stamp(), author, body, **keys))
        return topic.comments[-1]

    @at_once
    def review(self, talk, author, body, lines=(), state="CHANGES_REQUESTED"):
        """Gives the comments made for `lines`, each of which is (path, line, text)."""
        commit = self.origin.tip(self.ends(self.talks.index(talk))[0])
        comments = [self.comment(talk, author, text, path=path, line=line, commit=commit)
                    for path, line, text in lines]
        talk.reviews.append(Review(*self.stamp(), author, body, state))
        next(self.ids)  # For GitLab's second note.
        for comment in comments:
            comment.review = talk.reviews[-1]
        return comments

    @at_once
    def reply(self, talk, first, author, body):
        """On GitHub each reply comes in a review of its own, which has no text."""
        talk.reviews.append(Review(*self.stamp(), author, "", "COMMENTED"))
        return self.comment(talk, author, body, review=talk.reviews[-1], first=first, path=first.path,
                            line=first.line, commit=first.commit)

    @at_once
    def rewrite_body(self, text, index=0):
        self.pulls[index]["body" if "body" in self.pulls[index] else "description"] = text

    def merge_commit(self, index, *parents):
        tree = self.origin.git("merge-tree", "--write-tree", *self.ends(index)).strip()
        words = [word for parent in parents for word in ("-p", parent)]
        return self.origin.git("commit-tree", tree, *words, "-m", self.pulls[index]["title"]).strip()

    @at_once
    def try_merge(self, index):
        self.trial_merges[index] = self.merge_commit(index, *reversed(self.ends(index)))
        self.origin.git("update-ref", f"refs/merge-requests/{index + 1}/merge", self.trial_merges[index])
        return self.trial_merges[index]

    @at_once
    def squash(self, index):
        base = self.ends(index)[1]
        self.origin.git("update-ref", f"refs/heads/{base}", self.merge_commit(index, base))
        self.merged.add(index)
        self.closed.add(index)

    @at_once
    def report(self, ref, name, state, description="", log=None):
        """A job that is run again, in a new pipeline or check suite, stays listed beside its old run."""
        self.checks.append(Check(self.stamp()[0], self.origin.tip(ref), name, state, description, log))
        return self.checks[-1]

    def statuses(self, commit):
        """The latest of each name."""
        return {each.name: each for each in self.checks if each.commit == commit and each.log is None}

    def jobs(self, commit):
        return [each for each in self.checks if each.commit == commit and each.log is not None]

    @at_once
    def open_issue(self, author, title, body, **keys):
        self.issues.append(Topic(next(self.issue_numbers), self.stamp()[1], author, title, body, **keys))
        return self.issues[-1]

    @at_once
    def label(self, issue, author, name):
        """Takes it off first, if it is on."""
        if name in issue.labels:
            issue.events.append(Event(*self.stamp(), author, "unlabeled", name))
        else:
            issue.labels.append(name)
        issue.events.append(Event(*self.stamp(), author, "labeled", name))

    @at_once
    def edit(self, issue, title=None, body=None):
        if title:
            issue.events.append(Event(*self.stamp(), issue.author, "renamed", issue.title))
            issue.title = title
        if body:
            ticks = body.count("- [x]") > issue.body.count("- [x]")
            issue.events.append(Event(*self.stamp(), issue.author, "ticked" if ticks else "edited"))
            issue.body = body
