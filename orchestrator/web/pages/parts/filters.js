// The search and the filters of the lists of jobs and of tasks. They are kept in the address.

import { h } from "../core/dom.js";
import { choose, queried } from "../core/routes.js";
import { redraw, refresh } from "../core/screen.js";
import { select } from "./forms.js";

/** @type {(name: string, after?: () => void) => object} */
export const filter = (name, after = redraw) => ({
    value: queried(name),
    /** @param {{target: HTMLInputElement}} event */
    oninput({ target }) {
        choose({ [name]: target.value });
        after();
    },
});

/** @type {(placeholder: string, ...others: Child[]) => Child} */
export const filters = (placeholder, ...others) => h("div.filters", { role: "search" },
    h("input", { id: "search", type: "search", placeholder, "aria-label": "Search", ...filter("q") }),
    others,
    select({ "aria-label": "History", ...filter("all", refresh) }, [["", "Recent"], ["true", "All time"]]));

/** @type {(card: Api.Card, ...more: unknown[]) => boolean} */
export function matchesSearch({ id, title, state, reason }, ...more) {
    const text = [id, title, state, reason, ...more].join(" ").toLowerCase();
    return queried("q").toLowerCase().split(/\s+/).every((term) => text.includes(term));
}
