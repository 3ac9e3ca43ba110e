// Tasks as a graph and as a list.

import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";
import { groupBy } from "../core/groups.js";
import { taskLink } from "../core/routes.js";
import { taskStanding } from "../core/states.js";
import { badge } from "./basics.js";
import { network } from "./network.js";
import { reasonLine } from "./remedy.js";

/** @param {Api.Task[]} tasks */
export function dependencyGraph(tasks) {
    const boxes = tasks.map((task) => {
        const standing = taskStanding(task);
        return { id: task.id, title: task.title, href: taskLink(task.id), tone: standing.tone,
                 foot: [badge(standing), task.role] };
    });
    const arrows = tasks.flatMap(({ id, parent, depends_on: needs }) =>
        parent && !needs.length ? { from: parent, to: id, dashed: true } : needs.map((from) => ({ from, to: id })));
    return network(boxes, arrows, "Dependency graph");
}

/**
 * Each task, then those that it returned.
 * @param {Api.Task[]} tasks
 */
function inTreeOrder(tasks) {
    const ids = new Set(tasks.map(({ id }) => id));
    const children = groupBy(tasks, ({ parent }) => (parent && ids.has(parent) ? parent : ""));
    /** @type {(parent: string, depth: number) => {task: Api.Task, depth: number}[]} */
    const under = (parent, depth) =>
        (children.get(parent) ?? []).flatMap((task) => [{ task, depth }, ...under(task.id, depth + 1)]);
    return under("", 0);
}

/** @param {Api.Task[]} tasks */
export const taskTree = (tasks) => h("ul.jobs.tree", {}, inTreeOrder(tasks).map(({ task, depth }) =>
    h("li", { key: task.id, "data-stop": true },
        badge(taskStanding(task)),
        h("span.name", { class: depth > 0 && "child", vars: { depth } },
            h("a", { href: taskLink(task.id) }, task.title), reasonLine(task)),
        h("span.age", {}, task.role),
        h("span.amount", {}, dollars(task.cost_usd)))));
