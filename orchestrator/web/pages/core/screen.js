// The page that is shown: it loads its data, draws it, and does both again as the board changes.

import { messageOf, sleep } from "./api.js";
import { fixed, h, render } from "./dom.js";

/**
 * @template Data
 * @typedef {object} Page
 * @property {() => Promise<Data>} load
 * @property {(data: Data) => string} title
 * @property {(data: Data) => Child} view
 * @property {boolean} [polls] It shows something that changes with no event, such as a log.
 */

/** @typedef {{page: Page<any>, data?: unknown, error?: string, stale?: boolean, loading?: boolean}} Showing */

const restBetweenLoads = 300;
const pollInterval = 4000;

/** @type {Showing | undefined} */
let showing;

/** @param {Page<any>} page */
export function show(page) {
    showing = { page };
    fixed("page").replaceChildren();
    fixed("page").focus({ preventScroll: true });
    refresh();
}

/** One load is under way at a time, so a burst of events costs two, and no reply overtakes a later one. */
export async function refresh() {
    const mine = showing;
    if (!mine) return;
    mine.stale = true;
    if (mine.loading) return;
    mine.loading = true;
    while (mine.stale && mine === showing) {
        mine.stale = false;
        try {
            mine.data = await mine.page.load();
            mine.error = "";
        } catch (error) {
            mine.error = messageOf(error);
        }
        if (mine === showing) redraw();
        if (mine.stale) await sleep(restBetweenLoads);
    }
    mine.loading = false;
}

/** From the data that is here. After a failed load that stays, under the error. */
export function redraw() {
    if (!showing) return;
    const { page, data, error } = showing;
    const loaded = data !== undefined;
    document.title = loaded ? `${page.title(data)} · Agent Loops` : "Agent Loops";
    render(fixed("page"),
        error && h("p.notice", { key: "error", role: "alert", "data-tone": "stuck" }, error),
        loaded && h("div.view", {}, page.view(data)));
}

setInterval(() => (showing?.page.polls || showing?.error) && !document.hidden && refresh(), pollInterval);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
