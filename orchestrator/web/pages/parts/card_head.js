// The top of a job's or a task's page.

import { h } from "../core/dom.js";
import { badge, meta, notice } from "./basics.js";
import { allowButton } from "./remedy.js";

/**
 * @param {Api.Card} card
 * @param {{trail: {href: string, title: string}[], standing: import("../core/states.js").Standing,
 *          facts: Child[], commands: Child}} parts
 */
export const cardHead = (card, { trail, standing, facts, commands }) => h("header.card-head", {},
    h("nav.trail", { "aria-label": "Trail" },
        [{ href: "#/board", title: "Board" }, ...trail].map(({ href, title }) => h("a", { href }, title)),
        h("code", {}, card.id)),
    h("div.heading", {}, h("h1", {}, card.title), h("div.tools", {}, commands)),
    h("div.facts", {}, badge(standing), meta(...facts)));

/** @param {Api.Detail} card */
export const remarks = ({ refusals, notes }) => [
    refusals.map((why) => notice("retrying", { ...why, command: "" }, allowButton(why))),
    notes.map((reason) => notice("waiting", { reason, command: "" })),
];
