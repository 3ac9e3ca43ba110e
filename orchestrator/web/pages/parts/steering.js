// The commands that fit a card in its present state.

import { get, getRoles } from "../core/api.js";
import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { dollars } from "../core/format.js";
import { hasStoppedWork, isFinished } from "../core/states.js";
import { button } from "./basics.js";
import { action, confirmed, steer } from "./commands.js";
import { openDialog } from "./dialog.js";
import { field, priorities, select, submit } from "./forms.js";

/** @param {string} value */
const roleField = async (value) =>
    field("Role", select({ name: "role", required: true, value }, (await getRoles()).map(({ name }) => [name])));

/** @type {(task: Api.Task, props?: object) => Child} */
export const assignButton = (task, props) => action("Assign", async () =>
    openDialog("Assign a role", await roleField(task.role), submit("Assign"),
        ({ role }) => steer(task, "assign", { role })), props);

/** @param {Api.Task} task */
export const editButton = (task) => action("Edit", async () => {
    /** @type {Api.TaskDetail} */
    const { id, title, body, role, priority } = await get(`cards/${task.id}`);
    const fields = [
        field("Title", h("input", { name: "title", required: true, ...draft(`title-${id}`, title) })),
        field("What to do", h("textarea", { name: "body", rows: 8, ...draft(`body-${id}`, body) })),
        h("div.pair", {}, await roleField(role),
            field("Priority", select({ name: "priority", value: priority }, priorities))),
    ];
    openDialog("Edit the task", fields, submit("Save"), (values) => steer(task, "edit", values));
});

/** @param {Api.Card} card */
const budgetButton = (card) => button("Budget", () =>
    openDialog("Set the budget",
        field("New total in dollars",
            h("input", { name: "usd", type: "number", min: 0.01, step: "any", required: true }),
            `${dollars(card.cost_usd)} is spent`),
        submit("Set"), ({ usd }) => steer(card, "budget", { usd: Number(usd) })));

/** @param {Api.Task} task */
export const skipButton = (task) =>
    confirmed(task, "skip", "Skip task", "It and its unfinished children are dropped. What depends on it goes ahead.");

/** @param {Api.TaskDetail} task */
export function taskCommands(task) {
    if (isFinished(task)) return [];
    const isRunning = task.state === "running";
    return [
        ["ready", "crashed"].includes(task.state) && action("Run next", () => steer(task, "run-next")),
        task.state === "crashed" && action("Retry now", () => steer(task, "retry")),
        !isRunning && !task.attempts.length && editButton(task),
        !isRunning && assignButton(task),
        budgetButton(task),
        skipButton(task),
        confirmed(task, "cancel", "Cancel task",
            "Its unfinished children and all that depends on it are cancelled too."),
    ];
}

/** @param {Api.Job} job */
export const archiveButton = (job) => job.ready_for_review && action("Mark reviewed", () => steer(job, "archive"));

/**
 * The address comes from a forge, so only one on the web becomes a link.
 * @param {Api.Job} job
 */
export const pullRequestLink = ({ pull_request: href }) =>
    href && /^https?:\/\//.test(href) &&
        h("a.button", { href, target: "_blank", rel: "noopener noreferrer" }, "Pull request");

/** @param {Api.Job} job */
export const jobCommands = (job) => [
    pullRequestLink(job),
    archiveButton(job),
    job.repo && hasStoppedWork(job) && action("Sync with base", () => steer(job, "sync")),
    !isFinished(job) && [
        budgetButton(job),
        confirmed(job, "cancel", "Cancel job", "Its unfinished tasks are cancelled, and nothing more is pushed."),
    ],
];
