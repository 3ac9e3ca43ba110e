import { fixed } from "../core/dom.js";

let timer = 0;

/**
 * Says what came of a command, for a moment.
 * @type {(text: string, tone?: string) => void}
 */
export function toast(text, tone = "done") {
    const element = fixed("toast");
    element.textContent = text;
    element.dataset.tone = tone;
    clearTimeout(timer);
    timer = setTimeout(() => element.replaceChildren(), tone === "done" ? 4000 : 12_000);
}
