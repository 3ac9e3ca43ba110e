// Which slot ran what, and when.

import { h } from "../core/dom.js";
import { moment, span } from "../core/format.js";
import { attemptLink } from "../core/routes.js";
import { attemptStanding } from "../core/states.js";
import { attemptName } from "./attempts.js";
import { empty } from "./basics.js";

/** @typedef {{run: Api.Run, start: number, end: number}} Bar */

const mostBars = 600;

/**
 * Slots have no identity, so each attempt takes the first that is free.
 * @type {(bars: Bar[], slots: number) => Bar[][]}
 */
function inLanes(bars, slots) {
    const lanes = Array.from({ length: Math.min(slots, 3) }, () => /** @type {Bar[]} */ ([]));
    for (const bar of bars) {
        const free = lanes.find((lane) => (lane.at(-1)?.end ?? 0) <= bar.start);
        if (free) free.push(bar);
        else lanes.push([bar]);
    }
    return lanes;
}

/** @param {Api.Attempts} attempts */
export function timeline({ attempts, slots }) {
    const bars = attempts.slice(-mostBars).map((run) =>
        ({ run, start: Date.parse(run.started_at), end: run.finished_at ? Date.parse(run.finished_at) : Date.now() }));
    if (!bars.length) return empty("Nothing has run yet.");
    const first = Math.min(...bars.map(({ start }) => start));
    const length = Math.max(1000, ...bars.map(({ end }) => end - first));

    /** @param {Bar} bar */
    const view = ({ run, start, end }) => {
        const { tone, label } = attemptStanding(run);
        const title = `${run.title}: ${attemptName(run)}, ${label}, ${span(end - start)}`;
        const vars = { from: (start - first) / length, share: Math.max(0, end - start) / length };
        const href = attemptLink(run.job, run.task, run.id);
        // The same attempts are a key press away on their cards.
        return h("a", { key: run.id, href, title, tabindex: -1, "data-tone": tone, vars },
            vars.share > 0.06 && h("span", {}, run.kind === "agent" ? run.title : attemptName(run)));
    };
    return h("div.timeline", {},
        inLanes(bars, slots).map((lane, index) =>
            [h("span", {}, `Slot ${index + 1}`), h("div.lane", {}, lane.map(view))]),
        h("span.line", {}, h("span", {}, moment(first)), h("span", {}, span(length)),
            h("span", {}, moment(first + length))));
}
