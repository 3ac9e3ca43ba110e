"""GitHub's API as a GitHub Enterprise Server has it, with some of the fields of each documented reply."""

import re

from harness.forge_api import Answer, Api, route
from harness.forge_project import RIGHTS, USERS

PAGES = " per_page page limit"
MUTATION = re.compile(r"mutation\(\$id: ID!\) \{ (convertPullRequestToDraft|markPullRequestReadyForReview)"
                      r"\(input: \{pullRequestId: \$id\}\) \{ clientMutationId \} \}")
LAST_EDIT = "query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt } } }"


def user(login):
    return {"login": login, "id": USERS[login], "type": "User"}


def when(time):
    return time.isoformat(timespec="seconds") + "Z"


def require(condition, message):
    if not condition:
        raise Answer(422, {"message": "Validation Failed",
                           "errors": [{"code": "custom", "message": message}]})


def text_in(call):
    require(call.body.get("body", "").strip(), "Body cannot be blank")
    require(len(call.body["body"]) <= 65536, "Body is too long (maximum is 65536 characters)")
    return call.body["body"]


def comment(each):
    return {"id": each.id, "user": user(each.author), "body": each.body, "created_at": when(each.at)}


class GitHub(Api):
    root = "/api/v3"
    usual_page_size = 30

    def located(self, request, path):
        if not request.headers.get("User-Agent"):
            raise Answer(403, b"Please make sure your request has a User-Agent header")
        by_id = f"{self.root}/repositories/77"
        for place in (f"{self.root}/repos/{self.forge.name}", by_id):
            if path.startswith(place):
                return "PROJECT" + path.removeprefix(place)
        if path.startswith(old := f"{self.root}/repos/team/shelf"):
            moved = self.forge.url + request.path.replace(old, by_id)
            raise Answer(301 if request.method == "GET" else 307, {"message": "Moved", "url": moved},
                         {"Location": moved})
        return path.removeprefix(self.root)

    def rate_limit(self, end, _):
        return Answer(403, {"message": "API rate limit exceeded for user ID 12."},
                      {"x-ratelimit-remaining": 0, "x-ratelimit-reset": end})

    @route("GET", "/user")
    def get_user(self, call):
        return user(call.user)

    @route("GET", "PROJECT")
    def get_repository(self, _):
        return {"id": 77, "full_name": self.forge.name}

    @route("GET", "PROJECT/collaborators/([^/]+)/permission")
    def get_permission(self, call, login):
        if RIGHTS[call.user] == "read":
            raise Answer(403, {"message": "Must have push access to view collaborator permission."})
        right = self.one(right for name, right in RIGHTS.items() if name == login)
        return {"permission": right, "role_name": right, "user": user(login)}

    # Pull requests

    def pull(self, index):
        forge, number = self.forge, self.forge.talks[index].number
        ends = {end: {"ref": branch, "repo": self.get_repository(None)}
                for end, branch in zip(("head", "base"), forge.ends(index))}
        return {"draft": False} | forge.pulls[index] | ends | {
            "id": 900 + index, "node_id": f"PR_{index}", "number": number,
            "html_url": f"{forge.url}/{forge.name}/pulls/{number}",
            "state": "closed" if index in forge.closed else "open"}

    def index_of(self, number):
        return self.one(index for index, talk in enumerate(self.forge.talks) if talk.number == number)

    def check_pull(self, fields):
        require(0 < len(fields.get("title", "")) <= 256, "title is missing or too long")
        require(len(fields.get("body", "")) <= 65536, "body is too long (maximum is 65536 characters)")
        require({fields.get("head"), fields.get("base")} <= {*self.forge.origin.branches()}, "no such branch")

    @route("GET", "PROJECT/pulls", "state head" + PAGES)
    def list_pulls(self, call):
        owner = self.forge.name.split("/")[0]
        pulls = [self.pull(index) for index in reversed(range(len(self.forge.pulls)))]
        return self.page(call, [pull for pull in pulls if pull["state"] == call.query.get("state", "open")
                                and call.query.get("head") in (None, f"{owner}:{pull['head']['ref']}")])

    @route("POST", "PROJECT/pulls", "title body head base draft")
    def create_pull(self, call):
        forge = self.forge
        self.check_pull(call.body)
        require(forge.has_drafts or not call.body.get("draft"),
                "Draft pull requests are not supported in this repository.")
        require(all(index in forge.closed or forge.ends(index) != (call.body["head"], call.body["base"])
                    for index in range(len(forge.pulls))), "A pull request already exists")
        return Answer(201, self.pull(forge.add_pull(call.user, call.body)))

    @route("GET", r"PROJECT/pulls/(\d+)")
    def get_pull(self, _, number):
        return self.pull(self.index_of(number)) | {"merged": self.index_of(number) in self.forge.merged}

    @route("PATCH", r"PROJECT/pulls/(\d+)", "title body base")
    def update_pull(self, call, number):
        pull = self.forge.pulls[self.index_of(number)]
        self.check_pull(pull | call.body)
        pull |= {key: value for key, value in call.body.items() if key != "draft"}
        return self.get_pull(call, number)

    @route("POST", "/api/graphql", "query variables")
    def graphql(self, call):
        """It refuses in the body of a reply whose status is 200."""
        node = call.body["variables"]["id"]
        issue = {f"I_{issue.number}": issue for issue in self.forge.issues}.get(node)
        if issue and call.body["query"] == LAST_EDIT:
            edits = [when(event.at) for event in issue.events if event.kind in ("edited", "ticked")]
            return {"data": {"node": {"lastEditedAt": max(edits, default=None)}}}
        mutation = MUTATION.fullmatch(call.body["query"])
        pull = {f"PR_{index}": pull for index, pull in enumerate(self.forge.pulls)}.get(node)
        if not mutation or not pull:
            return {"errors": [{"type": "NOT_FOUND", "message": "No such mutation or node"}]}
        to_draft = mutation[1] == "convertPullRequestToDraft"
        if to_draft and not self.forge.has_drafts:
            return {"errors": [{"type": "FORBIDDEN", "message": "No permission to convert it to a draft"}]}
        pull["draft"] = to_draft
        return {"data": {mutation[1]: {"clientMutationId": None}}}

    # Comments and reviews

    def topic(self, number):
        topic = self.one(each for each in self.forge.talks + self.forge.issues if each.number == number)
        if topic.is_deleted:
            raise Answer(410, {"message": "This issue was deleted"})
        return topic

    def line_comment(self, each):
        lines = self.forge.origin.read(each.commit, each.path).splitlines()[:each.line]
        return comment(each) | ({"in_reply_to_id": each.first.id} if each.first else {}) | {
            "pull_request_review_id": each.review.id, "path": each.path, "side": "RIGHT", "line": each.line,
            "original_line": each.line, "commit_id": each.commit, "original_commit_id": each.commit,
            "diff_hunk": "\n+".join([f"@@ -0,0 +1,{each.line} @@", *lines])}

    @route("GET", r"PROJECT/issues/(\d+)/comments", PAGES)
    def list_comments(self, call, number):
        return self.page(call, [comment(each) for each in self.topic(number).comments if not each.path])

    @route("POST", r"PROJECT/issues/(\d+)/comments", "body")
    def create_comment(self, call, number):
        return Answer(201, comment(self.forge.comment(self.topic(number), call.user, text_in(call))))

    @route("PATCH", r"PROJECT/issues/comments/(\d+)", "body")
    def update_comment(self, call, wanted):
        found = self.one(each for topic in self.forge.talks + self.forge.issues for each in topic.comments
                         if each.id == wanted and not each.path and not topic.is_deleted)
        found.body = text_in(call)
        return comment(found)

    @route("GET", r"PROJECT/pulls/(\d+)/reviews", PAGES)
    def list_reviews(self, call, number):
        """A pending review is shown to its author alone."""
        return self.page(call, [
            {"id": each.id, "user": user(each.author), "body": each.body, "state": each.state}
            | ({} if each.state == "PENDING" else {"submitted_at": when(each.at)})
            for each in self.topic(number).reviews if each.state != "PENDING" or each.author == call.user])

    @route("GET", r"PROJECT/pulls/(\d+)/comments", PAGES)
    def list_line_comments(self, call, number):
        return self.page(call, [self.line_comment(each) for each in self.topic(number).comments if each.path
                                and (each.review.state != "PENDING" or each.author == call.user)])

    @route("POST", r"PROJECT/pulls/(\d+)/comments/(\d+)/replies", "body")
    def create_reply(self, call, number, wanted):
        talk = self.topic(number)
        first = self.one(each for each in talk.comments if each.id == wanted and each.path)
        require(not first.first, "Replies to replies are not supported")
        return Answer(201, self.line_comment(self.forge.reply(talk, first, call.user, text_in(call))))

    # CI

    def status(self, each):
        return {"id": each.id, "context": each.name, "state": each.state, "description": each.description,
                "target_url": None}

    def check_status_right(self):
        if not self.forge.may_use_statuses:
            raise Answer(403, {"message": "Resource not accessible by personal access token"})

    @route("GET", r"PROJECT/commits/(\w+)/status", PAGES)
    def get_combined_status(self, call, commit):
        self.check_status_right()
        found = [self.status(each) for each in self.forge.statuses(commit).values()]
        return self.page(call, found, lambda page: {"sha": commit, "total_count": len(found),
                                                    "statuses": page})

    @route("POST", r"PROJECT/statuses/(\w+)", "state context description target_url")
    def create_status(self, call, commit):
        self.check_status_right()
        state, text = call.body.get("state"), call.body.get("description", "")
        require(self.forge.has_commit(commit), f"No commit found for SHA: {commit}")
        require(state in ("error", "failure", "pending", "success"), "state is not included in the list")
        require(len(text) <= 140, "description is too long (maximum is 140 characters)")
        require(max(text, default="") <= "\uffff", "description doesn't accept 4-byte Unicode")
        return Answer(201, self.status(self.forge.report(commit, call.body["context"], state, text)))

    @route("GET", r"PROJECT/commits/(\w+)/check-runs", PAGES)
    def list_check_runs(self, call, commit):
        runs = [{"id": each.id, "name": each.name, "head_sha": commit, "app": {"slug": "github-actions"},
                 "status": "in_progress" if each.state == "pending" else "completed",
                 "conclusion": None if each.state == "pending" else each.state,
                 "html_url": f"{self.forge.url}/{self.forge.name}/actions/runs/1/job/{each.id}",
                 "output": {"title": None, "summary": None, "text": None}}
                for each in reversed(self.forge.jobs(commit))]
        return self.page(call, runs, lambda page: {"total_count": len(runs), "check_runs": page})

    @route("GET", r"PROJECT/actions/jobs/(\d+)/logs")
    def get_log(self, _, wanted):
        self.one(each for each in self.forge.checks if each.id == wanted and each.log is not None)
        return Answer(302, b"", {"Location": f"{self.forge.log_host.url}/logs/{wanted}?sig=signed"})

    # Issues

    def issue(self, topic):
        url = f"{self.forge.url}/{self.forge.name}/issues/{topic.number}"
        return ({"pull_request": {"html_url": url}} if topic in self.forge.talks else {}) | {
            "id": 800 + topic.number, "node_id": f"I_{topic.number}", "number": topic.number, "html_url": url,
            "title": topic.title, "body": topic.body or None, "user": user(topic.author), "state": "open",
            "labels": [{"name": name} for name in topic.labels], "updated_at": when(topic.updated_at)}

    @route("GET", "PROJECT/issues", "state labels" + PAGES)
    def list_issues(self, call):
        """Pull requests are issues too."""
        require(call.query.get("state", "open") in ("open", "all"), "state is invalid")
        wanted = {*call.query["labels"].lower().split(",")}
        return self.page(call, [self.issue(each) for each in reversed(self.forge.issues + self.forge.talks)
                                if wanted <= {*map(str.lower, each.labels)} and not each.is_deleted])

    @route("GET", r"PROJECT/issues/(\d+)")
    def get_issue(self, _, number):
        return self.issue(self.topic(number))

    @route("GET", r"PROJECT/issues/(\d+)/events", PAGES)
    def list_events(self, call, number):
        """An edit of the body is no event."""
        topic = self.topic(number)
        return self.page(call, [
            {"id": each.id, "event": each.kind, "actor": user(each.author), "created_at": when(each.at)}
            | ({"rename": {"from": each.text, "to": topic.title}} if each.kind == "renamed"
               else {"label": {"name": each.text, "color": "ededed"}})
            for each in topic.events if each.kind not in ("edited", "ticked")])
