// The tasks, in a column for each way that they can stand.

import { h } from "../core/dom.js";
import { counted, dollars } from "../core/format.js";
import { taskLink } from "../core/routes.js";
import { isFinished, taskStanding } from "../core/states.js";
import { badge, isNarrow, meta, pager, since, when } from "./basics.js";
import { reasonLine } from "./remedy.js";

const columns = [
    { name: "Waiting", tone: "waiting", states: ["todo"] },
    { name: "Ready", tone: "waiting", states: ["ready", "crashed"] },
    { name: "Running", tone: "running", states: ["running"] },
    { name: "Stuck", tone: "stuck", states: ["triage", "blocked", "gave_up"] },
    { name: "Finished", tone: "done", states: ["done", "skipped", "cancelled"] },
];

/** @type {(task: Api.Task, jobTitle?: string) => Child} */
function card(task, jobTitle) {
    const standing = taskStanding(task);
    const isUrgent = ["high", "critical"].includes(task.priority) && !isFinished(task);
    return h("a.card", { id: `card-${task.id}`, href: taskLink(task.id), "data-tone": standing.tone,
        "data-stop": true },
        h("span.line", {}, badge(standing), isFinished(task) ? when(task.changed_at) : since(task.changed_at)),
        h("strong", {}, task.title),
        jobTitle !== task.title && h("span.of", {}, jobTitle),
        task.reason && reasonLine(task, "span.reason"),
        h("span.line", {},
            meta(task.role, isUrgent && task.priority, task.strikes > 0 && counted(task.strikes, "strike")),
            dollars(task.cost_usd)));
}

/** Gives its view, which remembers how far each column has been opened. */
export function kanban() {
    const pagers = columns.map(() => pager(isNarrow() ? 4 : 8));
    /** @type {(tasks: Api.Task[], jobTitles: Map<string, string>) => Child} */
    return (tasks, jobTitles) => h("div.kanban", {}, columns.map(({ name, tone, states }, index) => {
        const members = tasks.filter(({ state }) => states.includes(state));
        if (tone === "done") members.sort((a, b) => Date.parse(b.changed_at) - Date.parse(a.changed_at));
        return h("div.column", { role: "group", "aria-label": name, "data-column": tone },
            h("h3", {}, name, h("span.count", {}, members.length)),
            pagers[index].shown(members).map((task) => card(task, jobTitles.get(task.job))),
            pagers[index].rest(members));
    }));
}
