// Draws boxes and the arrows between them.

import { h } from "../core/dom.js";
import { layOut } from "../core/layers.js";

/**
 * @typedef {{id: string, title: string, href: string, tone: string, foot: import("../core/dom.js").Child}} Box
 * @typedef {import("../core/layers.js").Edge & {label?: string, dashed?: boolean}} Arrow
 * @typedef {{x: number, y: number}} Point
 */

const box = { width: 230, height: 60 };
const pitch = { x: 298, y: 78 };
const detour = 44; // The room above the boxes for an arrow that goes back.

/**
 * @param {Box[]} boxes
 * @param {Arrow[]} arrows
 * @param {string} label
 */
export function network(boxes, arrows, label) {
    const ids = new Set(boxes.map(({ id }) => id));
    const drawn = arrows.filter(({ from, to }) => ids.has(from) && ids.has(to));
    const cells = layOut([...ids], drawn);
    const columnOf = (/** @type {string} */ id) => cells.get(id)?.column ?? 0;
    const top = drawn.some(({ from, to }) => columnOf(to) <= columnOf(from)) ? detour : 0;
    /** @type {(id: string) => Point} */
    const corner = (id) => ({ x: columnOf(id) * pitch.x, y: top + (cells.get(id)?.row ?? 0) * pitch.y });
    const width = Math.max(...boxes.map(({ id }) => corner(id).x)) + box.width;
    const height = Math.max(...boxes.map(({ id }) => corner(id).y)) + box.height;
    const vars = { "box-width": `${box.width}px`, "box-height": `${box.height}px` };

    return h("div.network", { role: "group", "aria-label": label, vars },
        h("div.canvas", {},
            h("svg", { width, height, "aria-hidden": "true" },
                h("marker", { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 5, markerHeight: 5,
                              orient: "auto" }, h("path", { d: "M0 0 8 4 0 8z" })),
                drawn.map((one) => arrow(one, corner(one.from), corner(one.to)))),
            boxes.map(({ id, title, href, tone, foot }) =>
                h("a.box", { id: `box-${id}`, href, title, "data-tone": tone,
                             vars: { x: `${corner(id).x}px`, y: `${corner(id).y}px` } },
                    h("strong", {}, title), h("span.meta", {}, foot)))));
}

/**
 * @param {Arrow} arrow
 * @param {Point} from
 * @param {Point} to
 */
function arrow({ label, dashed }, from, to) {
    const { d, middle } = to.x > from.x ? onwards(from, to) : back(from, to);
    return h("g", {},
        h("path.edge", { d, class: dashed && "dashed", "marker-end": "url(#head)" }),
        label && h("text", middle, label));
}

/** @type {(from: Point, to: Point) => {d: string, middle: Point}} */
function onwards(from, to) {
    const [x1, y1, x2, y2] = [from.x + box.width, from.y + box.height / 2, to.x, to.y + box.height / 2];
    const bend = (pitch.x - box.width) / 2;
    // It runs in the gap between two rows past any column that it skips.
    const lane = y1 + (y2 < y1 ? -1 : 1) * pitch.y / 2;
    const skips = to.x - from.x > pitch.x;
    const [x, y] = skips ? [x2 - 2 * bend, lane] : [x1, y1];
    const along = skips ? `C${x1 + bend} ${y1} ${x1 + bend} ${lane} ${x1 + 2 * bend} ${lane}H${x}` : "";
    return { d: `M${x1} ${y1}${along}C${x + bend} ${y} ${x + bend} ${y2} ${x2} ${y2}`,
             middle: { x: x + bend, y: (y + y2) / 2 } };
}

/** @type {(from: Point, to: Point) => {d: string, middle: Point}} */
function back(from, to) {
    const [x1, x2] = [from.x + box.width * 0.6, to.x + box.width * 0.4];
    const rise = Math.min(from.y, to.y) - detour;
    return { d: `M${x1} ${from.y}C${x1} ${rise} ${x2} ${rise} ${x2} ${to.y}`,
             middle: { x: (x1 + x2) / 2, y: (from.y + to.y + 6 * rise) / 8 } };
}
