import { fixed, h, render } from "../core/dom.js";

let timer = 0;

/**
 * Says what came of a command, for a moment.
 * @type {(text: string, tone?: string, undo?: Child) => void}
 */
export function toast(text, tone = "done", undo = null) {
    const element = fixed("toast");
    element.replaceChildren();
    render(element, h("span", {}, text), undo);
    element.dataset.tone = tone;
    clearTimeout(timer);
    timer = setTimeout(() => element.replaceChildren(), tone === "done" && !undo ? 4000 : 12_000);
}
