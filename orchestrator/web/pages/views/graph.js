// Which roles hand work to which, and what the slots have run.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { badge, empty, heading, section, table } from "../parts/basics.js";
import { network } from "../parts/network.js";
import { timeline } from "../parts/timeline.js";

/** @param {Api.Handoffs} handoffs */
function roleGraph({ roles, edges }) {
    const boxes = roles.filter(({ tasks }) => tasks).map(({ name, tasks, running }) => ({
        id: name,
        title: name,
        href: `#/tasks?role=${encodeURIComponent(name)}`,
        tone: running ? "running" : "waiting",
        foot: [running > 0 && badge({ tone: "running", label: `${running} running` }), counted(tasks, "task")],
    }));
    if (!boxes.length) return empty("Roles appear here once they have tasks.");

    // One arrow for each pair of roles. The commonest come first, and so decide which way the graph runs.
    const sorted = [...edges].sort((a, b) => b.count - a.count);
    /** @type {Map<string, {from: string, to: string, count: number, dashed: boolean}>} */
    const pairs = new Map();
    for (const { from, to, kind, count } of sorted) {
        const pair = pairs.get(`${from} ${to}`) ?? { from, to, count: 0, dashed: kind === "delegation" };
        pairs.set(`${from} ${to}`, { ...pair, count: pair.count + count });
    }
    return [
        network(boxes, [...pairs.values()].map((pair) => ({ ...pair, label: `${pair.count}` })), "Roles"),
        h("p.meta", {},
            "A solid arrow leads to a role whose tasks followed; a dashed one to a role that was given tasks."),
        edges.length > 0 && section("Handoffs", table(["From", "To", "How", "Tasks"],
            sorted.map(({ from, to, kind, count }) => [from, to, kind, count]))),
    ];
}

/** @returns {Page<[Api.Handoffs, Api.Attempts]>} */
export const graphPage = () => ({
    load: () => Promise.all([get("handoffs"), get("attempts")]),
    title: () => "Graph",
    view: ([handoffs, runs]) => [
        heading("Who hands work to whom"),
        roleGraph(handoffs),
        section("The slots, over the last day", timeline(runs)),
    ],
});
