// The page that is shown: it loads its data, draws it, and does both again as the board changes.

import { messageOf, sleep } from "./api.js";
import { fixed, h, render } from "./dom.js";
import { pointerAtRest } from "./pointer.js";

/**
 * @template Data
 * @typedef {object} Page
 * @property {() => Promise<Data>} load
 * @property {(data: Data) => string} title
 * @property {(data: Data) => Child} view
 * @property {boolean} [polls] It shows something that changes with no event, such as a log.
 */

/**
 * @typedef {object} Showing
 * @property {Page<any>} page
 * @property {() => void} [whenDrawn] Called once, after the first load.
 * @property {unknown} [data]
 * @property {string} [error]
 * @property {boolean} [stale]
 * @property {boolean} [loading]
 */

export const narrowScreen = "(max-width: 900px)";

const restBetweenLoads = 300;
const pollInterval = 4000;

/** @type {Showing | undefined} */
let showing;

/** @type {(page: Page<any>, whenDrawn: () => void) => void} */
export function show(page, whenDrawn) {
    showing = { page, whenDrawn };
    document.body.style.minHeight = "";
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
        const outcome = await mine.page.load()
            .then((data) => ({ data, error: "" }), (error) => ({ error: messageOf(error) }));
        if (!mine.whenDrawn) await pointerAtRest();
        if (mine !== showing) break;
        Object.assign(mine, outcome);
        redraw();
        mine.whenDrawn?.();
        mine.whenDrawn = undefined;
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
for (const query of ["(prefers-color-scheme: dark)", narrowScreen]) {
    matchMedia(query).addEventListener("change", redraw);
}
