// The form for a new job: a few fields, or a whole spec.

import { getRoles, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { jobLink } from "../core/routes.js";
import { button } from "./basics.js";
import { openDialog } from "./dialog.js";
import { field, priorities, select, submit, verbatim } from "./forms.js";

/** @param {{id: string}} job */
const visit = ({ id }) => location.assign(jobLink(id));

/** @type {(name: string, placeholder?: string, props?: object) => Child} */
const line = (name, placeholder, props) =>
    h("input", { name, placeholder, ...verbatim, ...draft(`new-${name}`), ...props });

/** @param {Api.Job[]} jobs Their repositories are offered. */
export async function newJob(jobs) {
    const roles = (await getRoles().catch(() => [])).map(({ name }) => [name, `One task for ${name}`]);
    const repos = [...new Set(jobs.map(({ repo }) => repo).filter(Boolean))];
    const fields = [
        field("Title", h("input", { name: "title", required: true, autocomplete: "off", ...draft("new-title") })),
        field("Request", h("textarea", { name: "body", rows: 5, ...draft("new-body") }),
            "what to do, and what must hold"),
        field("Repository", line("repo", "git@github.com:org/app.git", { list: "repos" })),
        h("datalist", { id: "repos" }, repos.map((value) => h("option", { value }))),
        h("div.pair", {},
            field("Verify", line("verify", "make test"), "must pass for work to land"),
            field("Who does it",
                select({ name: "role", ...draft("new-role") }, [["", "A model plans the tasks"], ...roles]))),
        h("details", {}, h("summary", {}, "More options"), h("div.pair", {},
            field("Base branch", line("base_branch")),
            field("Priority", select({ name: "priority", ...draft("new-priority") }, [["", "Default"], ...priorities])),
            field("Setup", line("setup", "npm ci"), "runs first in each sandbox"),
            field("Until", line("until"), "must pass for the job to end"),
            field("Name", line("name")),
            field("After", line("after"), "job ids or names, with commas"))),
    ];
    openDialog("New job", fields, [button("Paste a spec", newJobFromSpec), submit("Submit")], async (values) => {
        const after = values.after.split(",").map((name) => name.trim()).filter(Boolean);
        visit(await send("POST", "add", { ...values, after }));
    });
}

function newJobFromSpec() {
    const placeholder = '{"title": "Add sign-up", "repo": "…", "approve_plan": true}';
    const text =
        h("textarea.code", { name: "spec", rows: 16, required: true, placeholder, ...verbatim, ...draft("new-spec") });
    openDialog("New job from a spec", field("JSON, YAML or Markdown", text), submit("Submit"),
        async ({ spec }) => visit(await send("POST", "submit", spec)));
}
