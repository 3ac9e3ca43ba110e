import { h } from "../core/dom.js";
import { isFinished, taskStanding } from "../core/states.js";

const order = ["done", "dropped", "running", "retrying", "stuck", "waiting"];

/**
 * A job's tasks as one bar.
 * @param {Api.Task[]} tasks
 */
export function progress(tasks) {
    const tones = tasks.map((task) => `${taskStanding(task).tone}`);
    const share = (/** @type {string} */ tone) => tones.filter((one) => one === tone).length / tones.length;
    return h("span.progress", {},
        h("span.meter", { "aria-hidden": "true" }, order.filter((tone) => tones.includes(tone)).map((tone) =>
            h("span", { "data-tone": tone, vars: { share: share(tone) } }))),
        h("span", {}, tasks.length ? `${tasks.filter(isFinished).length} of ${tasks.length}` : "no tasks"));
}
