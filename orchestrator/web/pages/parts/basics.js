// The small pieces that every page uses.

import { h } from "../core/dom.js";
import { counted, exactMoment, moment, span } from "../core/format.js";
import { choose, queried } from "../core/routes.js";
import { narrowScreen, redraw, refresh } from "../core/screen.js";

/** @param {import("../core/states.js").Standing} standing */
export const badge = ({ tone, label }) => h("span.badge", { "data-tone": tone }, label);

/** @param {Child[]} children */
export const empty = (...children) => h("p.empty", {}, children);

/**
 * A line of facts.
 * @param {Child[]} facts
 */
export const meta = (...facts) => h("span.meta", {}, facts.map((fact) => fact && h("span", {}, fact)));

/** @type {(title: string, ...tools: Child[]) => Child} */
export const heading = (title, ...tools) => h("div.heading", {}, h("h1", {}, title), h("div.tools", {}, tools));

/** @type {(title: string, ...children: Child[]) => Child} */
export const section = (title, ...children) => h("section", { key: title }, h("h2", {}, title), children);

/** @type {(tone: string, why: Api.Why, ...tools: Child[]) => Child} */
export const notice = (tone, { reason, command }, ...tools) =>
    h("div.notice", { "data-tone": tone }, h("span", {}, reason), command && h("code", {}, command), tools);

/** @typedef {MouseEvent & {currentTarget: Element}} Click */

/** @type {(label: string, onclick: (event: Click) => unknown, props?: object) => Child} */
export const button = (label, onclick, props = {}) =>
    h("button", { key: label, type: "button", onclick, ...props }, label);

export const isNarrow = () => matchMedia(narrowScreen).matches;

/** @param {{added: number, removed: number}} counts */
export const tally = ({ added, removed }) =>
    h("span.tally", {}, h("span.plus", {}, `+${added}`), " ", h("span.minus", {}, `−${removed}`));

/** @param {Api.Size | null} size */
export const sizeOf = (size) => size && h("span.size", {}, counted(size.files, "file"), " ", tally(size));

/** @param {string} time */
export const when = (time) => h("time", { datetime: time, title: exactMoment(time) }, moment(time));

/** @param {Element} clock */
function tick(clock) {
    const text = span(Date.now() - Date.parse(clock.getAttribute("datetime") ?? ""));
    if (clock.textContent !== text) clock.textContent = text;
}

/**
 * The time that has passed, which counts up by itself.
 * @param {string} time
 */
export const since = (time) =>
    h("time.ticking", { datetime: time, title: `Since ${exactMoment(time)}`, stamp: time, draw: tick });

export function keepClocksTicking() {
    setInterval(() => document.querySelectorAll(".ticking").forEach(tick), 1000);
}

/** @type {(used: number, total: number, warns?: boolean) => Child} */
export function meter(used, total, warns = true) {
    const share = total ? Math.min(1, used / total) : 0;
    const tone = !warns || share < 0.8 ? "running" : share < 1 ? "retrying" : "stuck";
    return h("span.meter", { "data-tone": tone, "aria-hidden": "true" }, h("span", { vars: { share } }));
}

/** @type {(columns: string[], rows: Child[][], props?: object) => Child} */
export const table = (columns, rows, props = {}) =>
    h("div.sheet", props, h("table", {},
        h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name)))),
        h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))))));

/**
 * A choice that is kept in the address under `name`. The first is the default.
 * @param {string} name
 * @param {Record<string, string>} labels By value.
 */
export function switcher(name, labels) {
    const chosen = () => (Object.hasOwn(labels, queried(name)) ? queried(name) : Object.keys(labels)[0]);
    /** @param {string} value */
    const pick = (value) => {
        choose({ [name]: value });
        redraw();
        refresh();
    };
    const view = () => h("div.switcher", { role: "group", "aria-label": name },
        Object.entries(labels).map(([value, label]) =>
            button(label, () => pick(value), { "aria-pressed": `${value === chosen()}` })));
    return { chosen, view };
}

/**
 * Shows the start of a long list, and more of it on request.
 * @param {number} first
 */
export function pager(first) {
    let limit = first;
    const more = () => {
        limit += 100;
        redraw();
    };
    return {
        /** @type {<Item>(items: Item[]) => Item[]} */
        shown: (items) => items.slice(0, limit),
        /** @param {unknown[]} items */
        rest: ({ length }) =>
            length > limit && button(`Show more (${length - limit})`, more, { key: "more", class: "more" }),
    };
}
