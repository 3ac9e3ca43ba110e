// A card's attempts, the latest first, each with its logs and what it was given.

import { get, messageOf } from "../core/api.js";
import { h, render } from "../core/dom.js";
import { dollars, shortened, span, words } from "../core/format.js";
import { currentRoute, queried } from "../core/routes.js";
import { redraw } from "../core/screen.js";
import { attemptStanding } from "../core/states.js";
import { badge, empty, meta, since, when } from "./basics.js";
import { logs } from "./log.js";
import { markdown } from "./markdown.js";

/** @param {Api.Attempt} attempt */
export const attemptName = ({ kind, number }) => `${words(kind)} ${number}`;

/** @type {(attempt: Api.Attempt, part: keyof Api.Context, label: string) => Child} */
function given({ id }, part, label) {
    /** @param {{target: HTMLDetailsElement}} event */
    const ontoggle = async ({ target }) => {
        if (!target.open) return;
        const text = await get(`attempts/${id}/context`).then((files) => files[part] || "There is none.", messageOf);
        render(/** @type {Element} */ (target.lastElementChild), text);
    };
    return h("details.given", { ontoggle }, h("summary", {}, label), h("pre.log", { tabindex: 0, draw: () => {} }));
}

/** @param {Api.Run} run */
const content = (run) => h("div.content", {},
    run.reason && (run.reason === run.summary ? markdown(run.reason) : h("p.reason", {}, run.reason)),
    run.kind === "probe" && run.summary && h("p", { key: "summary" }, run.summary),
    run.command && h("p", { key: "command" }, h("code", {}, run.command)),
    logs(run),
    run.kind === "agent" &&
        [given(run, "prompt", "The prompt it was given"), given(run, "context", "Its context.json")]);

/** Gives its view, which remembers the attempts that are open. */
export function attemptList(opensLatest = true) {
    /** @type {Map<string, boolean>} */
    const opened = new Map();

    /** @param {Api.Run} run */
    function item(run) {
        /** @param {{target: HTMLDetailsElement}} event */
        const ontoggle = ({ target }) => {
            opened.set(run.id, target.open);
            redraw();
        };
        const { started_at: start, finished_at: end } = run;
        return h("details.attempt", { id: `attempt-${run.id}`, open: opened.get(run.id), ontoggle },
            h("summary", {}, h("strong", {}, attemptName(run)), badge(attemptStanding(run)),
                meta(run.task && currentRoute().name === "job" && shortened(run.title, 50),
                    run.exit_code ? `exit ${run.exit_code}` : "", when(start),
                    end ? span(Date.parse(end) - Date.parse(start)) : since(start),
                    run.cost_usd > 0 && dollars(run.cost_usd))),
            opened.get(run.id) && content(run));
    }

    /** @type {(runs: Api.Run[], none: string) => Child} */
    return (runs, none) => {
        // At first the one that was asked for is open, else the agent's latest. Later ones open as they begin.
        const latest = runs.filter(({ kind }) => kind === "agent").at(-1) ?? runs.at(-1);
        const first = queried("attempt") || (opensLatest && latest?.id);
        const isUpdate = opened.size > 0;
        for (const { id, finished_at: end } of runs) {
            if (!opened.has(id)) opened.set(id, isUpdate || id === first || !end);
        }
        return runs.length ? h("div.attempts", {}, runs.map(item).reverse()) : empty(none);
    };
}
