// What was asked, what agents and people have said since, and how the card has moved.

import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { shortened, words } from "../core/format.js";
import { when } from "./basics.js";
import { steer } from "./commands.js";
import { form } from "./forms.js";
import { markdown } from "./markdown.js";

// Moves to these say nothing, unless they have a reason.
const routine = ["triage", "todo", "ready", "running"];

/** @type {(key: string, author: string, at: string, ...content: Child[]) => {at: string, view: Child}} */
const message = (key, author, at, ...content) => ({
    at,
    view: h("li.message", { key, class: author === "You" && "mine" },
        h("span.line", {}, h("strong", {}, author), when(at)), content),
});

/** @type {(title: string, items: string[], shown?: (item: string) => Child) => Child} */
export const listed = (title, items, shown = markdown) =>
    items.length > 0 && h("div.listed", { key: title },
        h("h3", {}, title), h("ul", {}, items.map((item) => h("li", {}, shown(item)))));

/** @param {Api.Detail} card */
export function conversation(card) {
    const said = new Set(card.attempts.map(({ summary }) => summary));
    const entries = [
        ...card.attempts.flatMap(({ id, role, summary, finished_at: at }) =>
            summary && at ? message(id, role, at, markdown(summary)) : []),
        ...card.attempts.flatMap(({ id, role, message: text, finished_at: at }) =>
            text && at ? message(`message ${id}`, `${role}, to you`, at, markdown(text)) : []),
        ...card.history.flatMap(({ to, reason, at }, index) => routine.includes(to) && !reason ? [] : {
            at,
            view: h("li.move", { key: `move ${index}` },
                h("span", {}, h("strong", {}, words(to)), !said.has(reason) && ` ${shortened(reason, 200)}`),
                when(at)),
        }),
        ...card.comments.map(({ author, body, at }, index) =>
            message(`comment ${index}`, author === "human" ? "You" : author, at, markdown(body))),
    ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const request = message("request", "Request", card.created_at,
        card.body ? markdown(card.body) : h("p", {}, card.title),
        listed("Acceptance criteria", card.acceptance_criteria));
    return h("ol.conversation", {}, [request, ...entries].map(({ view }) => view));
}

/** @type {(card: Api.Card, placeholder: string, canReopen?: boolean) => Child} */
export function commentForm(card, placeholder, canReopen = false) {
    const mustReopen = canReopen && card.state === "done";
    return form({ key: "comment" },
        ({ text }, pressed) => steer(card, "comment", { text, reopen: mustReopen || pressed === "reopen" }),
        h("textarea", { name: "text", rows: 3, required: true, placeholder, "aria-label": "Comment",
            ...draft(`comment-${card.id}`) }),
        h("div.tools", {},
            h("button", { type: "submit" }, mustReopen ? "Reopen with this" : "Comment"),
            canReopen && !mustReopen && h("button", { type: "submit", name: "reopen" }, "Add as a task")));
}
