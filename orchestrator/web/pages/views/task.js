import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, dollars } from "../core/format.js";
import { jobLink, taskLink } from "../core/routes.js";
import { isFinished, taskStanding } from "../core/states.js";
import { diffTab } from "../diff/view.js";
import { attemptList } from "../parts/attempts.js";
import { notice, section, since, switcher, when } from "../parts/basics.js";
import { cardHead, remarks } from "../parts/card_head.js";
import { commentForm, conversation, listed } from "../parts/conversation.js";
import { remedy } from "../parts/remedy.js";
import { spendNote, spendTable } from "../parts/spend.js";
import { taskCommands } from "../parts/steering.js";
import { taskTree } from "../parts/task_tree.js";

/**
 * @typedef {object} Data
 * @property {Api.TaskDetail} task
 * @property {Api.JobDetail} job
 * @property {Api.Attempts} runs
 * @property {import("../diff/view.js").Changes | false} changes
 * @property {Api.Cost | false} cost
 */

/** @param {Data} data */
function head({ task, job }) {
    const parents = job.tasks.filter(({ id }) => id === task.parent);
    return cardHead(task, {
        trail: [{ href: jobLink(job.id), title: job.title },
            ...parents.map(({ id, title }) => ({ href: taskLink(id), title }))],
        standing: taskStanding(task),
        facts: [
            isFinished(task) ? when(task.changed_at) : since(task.changed_at),
            task.role && h("a", { href: `#/roles/${encodeURIComponent(task.role)}` }, task.role),
            `${task.priority} priority`,
            task.strikes > 0 && counted(task.strikes, "strike"),
            dollars(task.cost_usd),
            h("code", {}, task.branch),
        ],
        commands: taskCommands(task),
    });
}

/** @param {Data} data */
function relatives({ task, job }) {
    const groups = {
        "Depends on": job.tasks.filter(({ id }) => task.depends_on.includes(id)),
        "Tasks that it returned": job.tasks.filter(({ parent }) => parent === task.id),
        "Needed by": job.tasks.filter((other) => other.depends_on.includes(task.id)),
    };
    return Object.entries(groups).map(([title, tasks]) => tasks.length > 0 && section(title, taskTree(tasks)));
}

/** @type {(id: string) => Page<Data>} */
export function taskPage(id) {
    const tabs = switcher("tab", { attempts: "Attempts", diff: "Diff", cost: "Cost" });
    const attempts = attemptList();
    const diff = diffTab(id);
    let isLive = false;

    async function load() {
        const [task, runs, changes, cost] = await Promise.all([
            get(`cards/${id}`),
            get("attempts", { card: id }),
            tabs.chosen() === "diff" && diff.load(),
            tabs.chosen() === "cost" && get("cost", { card: id }),
        ]);
        if (!task.job) throw new Error(`${id} is a job, not a task.`);
        isLive = Boolean(changes) && task.state === "running";
        return { task, job: await get(`cards/${task.job}`), runs, changes, cost };
    }

    /** @param {Data} data */
    function panel({ task, job, runs, changes, cost }) {
        switch (tabs.chosen()) {
        case "diff": return changes && diff.view(changes, job, { task });
        case "cost": return cost && [spendTable("Model", cost.by_model), spendNote(cost)];
        default: return attempts(runs.attempts, "It has not run yet.");
        }
    }

    /** @param {Data} data */
    function view(data) {
        const { task } = data;
        return [
            head(data),
            task.needs_person ? remedy(task) : task.reason && notice(taskStanding(task).tone, task),
            remarks(task),
            h("div.split", { class: tabs.chosen() === "diff" && "whole" },
                section("Conversation", conversation(task), listed("Assumptions", task.assumptions),
                    listed("Conflicts", task.conflicts, (path) => h("code", {}, path)),
                    !isFinished(task) && commentForm(task, "Guidance for its agent")),
                h("div.stack", {}, tabs.view(), h("div.stack", { key: tabs.chosen() }, panel(data)), relatives(data))),
        ];
    }

    return { load, view, title: ({ task }) => task.title, get polls() { return isLive; } };
}
