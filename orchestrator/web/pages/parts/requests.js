// The cards that need a person, each with the control that frees it.

import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";
import { jobLink, taskLink } from "../core/routes.js";
import { jobStanding, taskStanding } from "../core/states.js";
import { badge, isNarrow, pager, since, sizeOf } from "./basics.js";
import { keptList } from "./kept_list.js";
import { reasonLine, reasonOf, remedyControl } from "./remedy.js";
import { skipButton } from "./steering.js";

/** @typedef {Api.Job | Api.Task} Card */

/** @param {Card} card */
const standingOf = (card) => ("job" in card ? taskStanding(card) : jobStanding(card));

/** @type {(card: Card, jobs: Api.Job[]) => Child} */
function title(card, jobs) {
    const job = "job" in card && jobs.find(({ id }) => id === card.job);
    return [
        h("h3", {}, h("a", { href: "job" in card ? taskLink(card.id) : jobLink(card.id) }, card.title)),
        h("span.line", {}, badge(standingOf(card)),
            h("span.of", {}, "job" in card ? job && job.title !== card.title && job.title : sizeOf(card.size)),
            h("span.amount", {}, dollars(card.cost_usd)), since(card.changed_at)),
    ];
}

/** Gives its view. On a phone several cards begin folded, so that the first screen shows them all. */
export function requestList() {
    /** @type {(cards: Card[]) => import("./kept_list.js").Entry<Card>[]} */
    const keep = keptList("request");
    const pages = pager(8);

    /** @type {(waiting: Card[], all: {jobs: Api.Job[], tasks: Api.Task[]}) => Child} */
    return (waiting, { jobs, tasks }) => {
        const entries = keep(waiting);
        return entries.length > 0 && h("div.requests", {}, pages.shown(entries).map(({ card, isGone, props }) => {
            if (isGone) {
                const now = [...jobs, ...tasks].find(({ id }) => id === card.id);
                return h("article.remedy", props, h("header", {}, now ? title(now, jobs) : h("h3", {}, card.title)),
                    h("p.hint", {}, "This no longer needs you."));
            }
            return h("article.remedy", props, h("details", { open: !isNarrow() || entries.length === 1 },
                h("summary", {}, title(card, jobs), reasonLine(card)),
                h("div.content", {}, reasonOf(card), remedyControl(card, "job" in card && skipButton(card)))));
        }), pages.rest(entries));
    };
}
