// The commands that fit a card in its present state.

import { get, getRoles, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { dollars, shortened } from "../core/format.js";
import { refresh } from "../core/screen.js";
import { offered } from "../core/states.js";
import { button } from "./basics.js";
import { action, confirmed, steer } from "./commands.js";
import { openDialog } from "./dialog.js";
import { field, priorities, select, submit } from "./forms.js";
import { toast } from "./toast.js";

/**
 * A field with no value yet may be left to the job.
 * @type {(name: string, value: string, options: string[][]) => Child}
 */
const choice = (name, value, options) => select({ name, value }, value ? options : [["", "The job's"], ...options]);

/** @param {string} value */
const roleField = async (value) => field("Role", choice("role", value, (await getRoles()).map(({ name }) => [name])));

/** @type {(task: Api.Task, props?: object) => Child} */
export const assignButton = (task, props) => action("Assign", async () =>
    openDialog("Assign a role", await roleField(task.role), submit("Assign"),
        ({ role }) => steer(task, "assign", { role })), props);

/** @param {{id: string, title?: string, body?: string, role?: string, priority?: string}} task */
const taskFields = async ({ id, title = "", body = "", role = "", priority = "" }) => [
    field("Title", h("input", { name: "title", required: true, ...draft(`title-${id}`, title) })),
    field("What to do", h("textarea", { name: "body", rows: 8, ...draft(`body-${id}`, body) })),
    h("div.pair", {}, await roleField(role), field("Priority", choice("priority", priority, priorities))),
];

/** @param {Api.Task} task */
export const editButton = (task) => action("Edit", async () =>
    openDialog("Edit the task", await taskFields(await get(`cards/${task.id}`)), submit("Save"),
        (values) => steer(task, "edit", values)));

/** @param {Api.JobDetail} job */
const addTaskButton = (job) => action("Add task", async () =>
    openDialog("Add a task", await taskFields({ id: job.id }), submit("Add"), (values) =>
        steer(job, "add-task", Object.fromEntries(Object.entries(values).filter(([, value]) => value)))));

/** @param {Api.Card} card */
const budgetButton = (card) => button("Budget", () =>
    openDialog("Set the budget",
        field("New total in dollars",
            h("input", { name: "usd", type: "number", min: 0.01, step: "any", required: true }),
            `${dollars(card.cost_usd)} is spent`),
        submit("Set"), ({ usd }) => steer(card, "budget", { usd: Number(usd) })));

/** @param {Api.Task} task */
export const skipButton = (task) =>
    confirmed(task, "Skip task", "It and its unfinished children are dropped. What depends on it goes ahead.",
        () => steer(task, "skip"));

/** @type {(task: Api.Task) => Child[]} */
export const taskCommands = (task) => [
    offered(task, "run_next") && action("Run next", () => steer(task, "run-next")),
    offered(task, "retry") && !task.needs_person && action("Retry now", () => steer(task, "retry")),
    offered(task, "edit") && editButton(task),
    offered(task, "assign") && assignButton(task),
    offered(task, "duplicate") && action("Duplicate", () => steer(task, "duplicate")),
    offered(task, "budget") && budgetButton(task),
    offered(task, "skip") && skipButton(task),
    offered(task, "cancel") &&
        confirmed(task, "Cancel task", "Its unfinished children and all that depends on it are cancelled too.",
            () => steer(task, "cancel")),
];

/** @type {(job: Api.Job, label: string) => Child} */
export const unarchiveButton = (job, label) => action(label, () => steer(job, "unarchive"));

/** @param {Api.Job} job */
export const archiveButton = (job) => offered(job, "archive") && action("Archive", async () => {
    await send("POST", `cards/${job.id}/archive`);
    toast(`Archived: ${shortened(job.title, 60)}`, "done", unarchiveButton(job, "Undo"));
    refresh();
}, { title: "You have reviewed it. It leaves the board, and its branch stays." });

/** @param {Api.Job} job */
export const archiveSwitch = (job) =>
    archiveButton(job) || (offered(job, "unarchive") && unarchiveButton(job, "Unarchive"));

/**
 * The address comes from a forge, so only one on the web becomes a link.
 * @param {Api.Job} job
 */
export const pullRequestLink = ({ pull_request: href }) =>
    href && /^https?:\/\//.test(href) &&
        h("a.button", { href, target: "_blank", rel: "noopener noreferrer" }, "Pull request");

/**
 * Its page goes with it, so this leaves for the board before anything is loaded again.
 * @param {Api.Job} job
 */
async function remove({ id }) {
    toast((await send("POST", `cards/${id}/remove`, {})).message);
    location.assign("#/board");
}

/** @param {Api.JobDetail} job */
export const jobCommands = (job) => [
    pullRequestLink(job),
    archiveSwitch(job),
    offered(job, "sync") && action("Sync with base", () => steer(job, "sync")),
    offered(job, "add_task") && addTaskButton(job),
    offered(job, "budget") && budgetButton(job),
    offered(job, "cancel") &&
        confirmed(job, "Cancel job", "Its unfinished tasks are cancelled, and nothing more is pushed.",
            () => steer(job, "cancel")),
    offered(job, "remove") &&
        confirmed(job, "Remove job", "Its logs and results are deleted. A pushed branch stays.", () => remove(job)),
];
