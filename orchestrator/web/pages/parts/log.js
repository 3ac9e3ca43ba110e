// An attempt's logs, which grow for as long as it runs and they are shown.

import { get, messageOf, sleep } from "../core/api.js";
import { h, render } from "../core/dom.js";
import { transcript } from "./transcript.js";

const streams = ["setup", "stdout", "stderr"];
const pollInterval = 1000;
const tailSize = 512 * 1024; // A longer log is shown as its head and this much of its end.

/**
 * Gives a function that adds text to `box`. It follows the end only for a reader who is there.
 * @type {(box: HTMLElement, isTranscript: boolean) => (text: string) => void}
 */
function appender(box, isTranscript) {
    // A block of its own, so that what is there need not be laid out again.
    const plain = (/** @type {string} */ text) => (box.appendChild(document.createElement("div")).textContent = text);
    const add = isTranscript ? transcript(box) : plain;
    return (text) => {
        const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
        add(text);
        box.parentElement?.removeAttribute("hidden");
        if (atEnd) box.scrollTop = box.scrollHeight;
    };
}

/**
 * Gives a function that shows what is new, and says whether that was the last.
 * @param {Api.Attempt} attempt
 * @param {string} stream
 * @param {HTMLElement} box
 */
function reader(attempt, stream, box) {
    const append = appender(box, attempt.kind === "agent" && stream === "stdout");
    let offset = 0;
    let done = false;
    return async () => {
        if (done) return true;
        /** @type {Api.Log} */
        const log = await get(`attempts/${attempt.id}/log`, { stream, offset: `${offset}` });
        if (log.text) append(log.text);
        offset = log.next;
        if (log.size - offset > 2 * tailSize) {
            append(`\n[… a part is left out here: \`loops logs ${attempt.task ?? attempt.job}\` prints it all]\n`);
            offset = log.size - tailSize;
        }
        return (done = log.done);
    };
}

/** @type {(element: HTMLElement, attempt: Api.Attempt) => Promise<void>} */
async function follow(element, attempt) {
    render(element,
        streams.map((stream) => h("figure", { hidden: true },
            h("figcaption", {}, stream), h("pre.log", { tabindex: 0, "aria-label": stream }))),
        h("p.meta", {}));
    const status = /** @type {HTMLElement} */ (element.lastElementChild);
    const readers = [...element.querySelectorAll("pre")].map((box, index) => reader(attempt, streams[index], box));
    for (; element.isConnected; await sleep(pollInterval)) {
        if (document.hidden) continue;
        try {
            let done = true;
            for (const read of readers) done = (await read()) && done;
            const isSilent = !element.querySelector("figure:not([hidden])");
            status.textContent = isSilent ? (done ? "It wrote nothing." : "No output yet.") : "";
            if (done) return;
        } catch (error) {
            status.textContent = messageOf(error);
        }
    }
}

/** @param {Api.Attempt} attempt */
export const logs = (attempt) =>
    h("div.logs", { key: attempt.id, draw: (/** @type {HTMLElement} */ element) => follow(element, attempt) });
