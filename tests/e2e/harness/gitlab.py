"""GitLab's API, with some of the fields of each documented reply."""

import hashlib
from urllib.parse import quote

from harness.forge_api import Answer, Api, route
from harness.forge_project import RIGHTS, USERS, Comment

PAGES = " per_page page"
TOPIC = r"PROJECT/(issues|merge_requests)/(\d+)"
ACCESS_LEVELS = {"admin": 50, "write": 30}
SYSTEM_NOTES = {"edited": "changed the description", "renamed": "changed title from **{-a-}** to **{+b+}**",
                # If an edit ticks a box, this is all that is said of it, whatever else it changes.
                "ticked": "marked the checklist item **a** as completed"}


def user(login):
    return {"id": USERS[login], "username": login, "state": "active"}


def when(time):
    return time.isoformat(timespec="milliseconds") + "Z"


def require(condition, message):
    if not condition:
        raise Answer(400, {"message": message})


def discussion_id(first):
    return hashlib.sha1(str(first.id).encode()).hexdigest()


class GitLab(Api):
    usual_page_size = 20

    def missing(self):
        return Answer(404, {"message": "404 Not found"})

    def located(self, request, path):
        by_id = "/api/v4/projects/77"
        for place in ("/api/v4/projects/" + quote(self.forge.name, safe=""), by_id):
            if path.startswith(place):
                return "PROJECT" + path.removeprefix(place)
        if path.startswith(old := "/api/v4/projects/team%2Fshelf"):
            if request.method != "GET":
                raise Answer(405, {"message": "Non GET methods are not allowed for moved projects"})
            raise Answer(301, b"This resource has been moved permanently",
                         {"Location": self.forge.url + request.path.replace(old, by_id)})
        return path.removeprefix("/api/v4")

    def rate_limit(self, end, seconds):
        return Answer(429, b"Retry later\n",
                      {"Retry-After": seconds, "RateLimit-Remaining": 0, "RateLimit-Reset": end})

    def check_text(self, text):
        require(len(text) <= 1_000_000, "is too long (maximum is 1000000 characters)")
        if any(line.startswith("/") for line in text.replace("\r", "").split("\n")):
            self.forge.complaints.append(f"This may run a quick action: {text}")

    @route("GET", "/user")
    def get_user(self, call):
        return user(call.user)

    @route("GET", r"PROJECT/members/all/(\d+)")
    def get_member(self, _, wanted):
        return self.one(user(login) | {"access_level": ACCESS_LEVELS[right]}
                        for login, right in RIGHTS.items() if USERS[login] == wanted and right != "read")

    # Merge requests

    def pull(self, index):
        forge = self.forge
        state = "merged" if index in forge.merged else "closed" if index in forge.closed else "opened"
        return forge.pulls[index] | {
            "id": 900 + index, "iid": index + 1, "web_url": f"{forge.url}/{forge.name}/pulls/{index + 1}",
            "draft": forge.pulls[index]["title"].lower().startswith(("draft:", "[draft]", "(draft)")),
            "state": state, "source_project_id": 77, "target_project_id": 77}

    def index_of(self, number):
        return self.forge.talks.index(self.topic("merge_requests", number))

    def check_pull(self, fields):
        require(0 < len(fields.get("title", "")) <= 255, "title is missing or too long")
        require({fields.get("source_branch"), fields.get("target_branch")} <= {*self.forge.origin.branches()},
                "source_branch or target_branch is missing")
        self.check_text(fields.get("description", ""))

    @route("GET", "PROJECT/merge_requests", "state source_branch" + PAGES)
    def list_pulls(self, call):
        require(call.query.get("state") in (None, "opened", "closed", "merged"), "state is not valid")
        pulls = [self.pull(index) for index in reversed(range(len(self.forge.pulls)))]
        return self.page(call, [pull for pull in pulls if all(
            call.query.get(key) in (None, pull[key]) for key in ("state", "source_branch"))])

    @route("POST", "PROJECT/merge_requests", "title description source_branch target_branch")
    def create_pull(self, call):
        forge = self.forge
        self.check_pull(call.body)
        ends = (call.body["source_branch"], call.body["target_branch"])
        if any(index not in forge.closed and forge.ends(index) == ends for index in range(len(forge.pulls))):
            raise Answer(409, {"message": ["Another open merge request already exists for this branch"]})
        return Answer(201, self.pull(forge.add_pull(call.user, call.body)))

    @route("GET", r"PROJECT/merge_requests/(\d+)")
    def get_pull(self, _, number):
        commit = self.forge.trial_merges.get(self.index_of(number))
        pipeline = commit and {"id": 700, "sha": commit, "ref": f"refs/merge-requests/{number}/merge"}
        return self.pull(self.index_of(number)) | {"head_pipeline": pipeline}

    @route("PUT", r"PROJECT/merge_requests/(\d+)", "title description target_branch")
    def update_pull(self, call, number):
        pull = self.forge.pulls[self.index_of(number)]
        self.check_pull(pull | call.body)
        pull |= call.body
        return self.get_pull(call, number)

    # Notes

    def topic(self, kind, number):
        return self.one(each for each in (self.forge.issues if kind == "issues" else self.forge.talks)
                        if each.number == number and not each.is_deleted)

    def note(self, each, is_system=False):
        note = {"id": each.id, "type": None, "body": each.body, "author": user(each.author),
                "created_at": when(each.at), "system": is_system, "resolvable": bool(each.path),
                "internal": each.is_internal}
        position = {"position_type": "text", "head_sha": each.commit, "old_path": each.path,
                    "new_path": each.path, "old_line": None, "new_line": each.line}
        return note | ({"type": "DiffNote", "position": position, "resolved": False} if each.path else {})

    def notes(self, topic):
        """Pairs of a comment and its note, oldest first. A review is published as its comments on lines, then
        its text as a note like any other, and then a system note if it asks for changes."""
        said = [each for each in topic.comments if not each.review or each.review.state != "PENDING"]
        reviews = [each for each in topic.reviews if each.state != "PENDING"]
        said += [Comment(each.id, each.at, each.author, each.body) for each in reviews if each.body]
        system = [Comment(each.id + 1, each.at, each.author, "requested changes")
                  for each in reviews if each.state == "CHANGES_REQUESTED"]
        system += [Comment(each.id, each.at, each.author, SYSTEM_NOTES[each.kind])
                   for each in topic.events if each.kind in SYSTEM_NOTES]
        return [(each, self.note(each, each in system))
                for each in sorted(said + system, key=lambda each: each.id)]

    def text_in(self, call):
        require(call.body.get("body", "").strip(), "body is missing")
        self.check_text(call.body["body"])
        return call.body["body"]

    @route("GET", TOPIC + "/discussions", PAGES)
    def list_discussions(self, call, kind, number):
        """What the reader may not see is taken out of a page after it is cut, so any page can be short."""
        threads = {}
        for each, note in self.notes(self.topic(kind, number)):
            threads.setdefault(each.first or each, []).append(note)
        return self.page(call, list(threads), lambda page: [
            {"id": discussion_id(first), "individual_note": not first.path, "notes": threads[first]}
            for first in page if not first.is_hidden])

    @route("POST", TOPIC + r"/discussions/(\w+)/notes", "body")
    def create_reply(self, call, kind, number, wanted):
        topic = self.topic(kind, number)
        first = self.one(each for each in topic.comments if each.path and not each.first
                         and discussion_id(each) == wanted)
        return Answer(201, self.note(self.forge.reply(topic, first, call.user, self.text_in(call))))

    @route("GET", TOPIC + "/notes", PAGES)
    def list_notes(self, call, kind, number):
        return self.page(call, self.notes(self.topic(kind, number))[::-1],
                         lambda page: [note for each, note in page if not each.is_hidden])

    @route("POST", TOPIC + "/notes", "body")
    def create_note(self, call, kind, number):
        return Answer(201, self.note(self.forge.comment(self.topic(kind, number), call.user,
                                                        self.text_in(call))))

    @route("PUT", TOPIC + r"/notes/(\d+)", "body")
    def update_note(self, call, kind, number, wanted):
        found = self.one(each for each in self.topic(kind, number).comments if each.id == wanted)
        if found.author != call.user:
            raise Answer(403, {"message": "403 Forbidden"})
        found.body = self.text_in(call)
        return self.note(found)

    # CI

    def status(self, each):
        return {"id": each.id, "sha": each.commit, "name": each.name, "allow_failure": False,
                "status": "failed" if each.state == "failure" else each.state,
                "description": each.description or None, "target_url": None}

    def check_status_right(self):
        if not self.forge.may_use_statuses:
            raise Answer(403, {"message": "403 Forbidden"})

    @route("GET", r"PROJECT/repository/commits/(\w+)")
    def get_commit(self, _, commit):
        return {"id": commit, "parent_ids": self.forge.origin.git("rev-parse", f"{commit}^@").split()}

    @route("GET", r"PROJECT/repository/commits/(\w+)/statuses", PAGES)
    def list_statuses(self, call, commit):
        """The jobs of all the commit's pipelines are among them."""
        self.check_status_right()
        found = [*self.forge.statuses(commit).values(), *self.forge.jobs(commit)]
        return self.page(call, [self.status(each) for each in sorted(found, key=lambda each: each.id)])

    @route("POST", r"PROJECT/statuses/(\w+)", "state name context description target_url ref pipeline_id")
    def create_status(self, call, commit):
        self.check_status_right()
        if not self.forge.has_commit(commit):
            raise self.missing()
        state, text = call.body.get("state"), call.body.get("description", "")
        name = call.body.get("name") or call.body.get("context", "default")
        require(state in ("pending", "running", "success", "failed", "canceled", "skipped"),
                "state does not have a valid value")
        require(len(text) <= 255, {"description": ["is too long (maximum is 255 characters)"]})
        before = self.forge.statuses(commit).get(name)
        require(not (state == "pending" and before and before.state in ("pending", "running")),
                "Cannot transition status via :enqueue from :pending")
        check = self.forge.report(commit, name, "failure" if state == "failed" else state, text)
        return Answer(201, self.status(check))

    @route("GET", r"PROJECT/jobs/(\d+)/trace")
    def get_trace(self, _, wanted):
        return self.one(each.log.encode() for each in self.forge.checks
                        if each.id == wanted and each.log is not None)

    # Issues

    def issue(self, topic):
        return {"id": 800 + topic.number, "iid": topic.number, "title": topic.title, "state": "opened",
                "description": topic.body or None, "author": user(topic.author), "labels": topic.labels,
                "confidential": topic.is_confidential, "updated_at": when(topic.updated_at),
                "web_url": f"{self.forge.url}/{self.forge.name}/-/issues/{topic.number}"}

    @route("GET", "PROJECT/issues", "state labels" + PAGES)
    def list_issues(self, call):
        require(call.query.get("state", "all") in ("opened", "all"), "state does not have a valid value")
        wanted = {*call.query["labels"].split(",")}
        return self.page(call, [self.issue(each) for each in reversed(self.forge.issues)
                                if wanted <= {*each.labels} and not each.is_deleted])

    @route("GET", r"PROJECT/issues/(\d+)")
    def get_issue(self, _, number):
        return self.issue(self.topic("issues", number))

    @route("GET", TOPIC + "/resource_label_events", PAGES)
    def list_label_events(self, call, kind, number):
        actions = {"labeled": "add", "unlabeled": "remove"}
        return self.page(call, [
            {"id": each.id, "user": user(each.author), "created_at": when(each.at),
             "action": actions[each.kind], "label": {"name": each.text}}
            for each in self.topic(kind, number).events if each.kind in actions])
