// A patch, a file at a time.

import { h, render } from "../core/dom.js";
import { counted } from "../core/format.js";
import { empty, notice } from "./basics.js";

/** @typedef {{path: string, lines: {kind: string, text: string}[], added: number, removed: number}} File */

// Past this many lines in all, a file is drawn only once it is opened.
const linesShown = 1500;

/** @type {Record<string, string | undefined>} */
const kinds = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {string} patch */
function filesOf(patch) {
    /** @type {File[]} */
    const files = [];
    let inHeader = false;
    for (const text of patch.replace(/\n$/, "").split("\n")) {
        const file = files.at(-1);
        if (text.startsWith("diff --git ")) {
            files.push({ path: /^.* "?b\/(.*?)"?$/s.exec(text)?.[1] ?? text, lines: [], added: 0, removed: 0 });
            inHeader = true;
        } else if (file && inHeader && !text.startsWith("@@")) {
            if (!/^(index|---|\+\+\+) /.test(text)) file.lines.push({ kind: "note", text });
        } else if (file) {
            inHeader = false;
            const kind = kinds[text[0]] ?? "same";
            file.lines.push({ kind, text });
            if (kind === "added" || kind === "removed") file[kind] += 1;
        }
    }
    return files;
}

/** @param {{added: number, removed: number}} counts */
const tally = ({ added, removed }) =>
    h("span.tally", {}, h("span.plus", {}, `+${added}`), " ", h("span.minus", {}, `−${removed}`));

/**
 * @param {File} file
 * @param {boolean} open
 */
function fileView(file, open) {
    /** @param {{target: HTMLDetailsElement}} event */
    const ontoggle = ({ target }) => {
        const lines = target.open ? file.lines.map(({ kind, text }) => h(`span.${kind}`, {}, `${text}\n`)) : [];
        render(/** @type {Element} */ (target.lastElementChild), h("code", {}, lines));
    };
    return h("details.file", { open, ontoggle },
        h("summary", {}, h("code", {}, file.path), tally(file)), h("pre", { tabindex: 0, draw: () => {} }));
}

/** @param {Api.Diff} diff */
export function diff({ patch, truncated }) {
    if (!patch) return empty("No changes yet.");
    /** @param {HTMLElement} element */
    const draw = (element) => {
        const files = filesOf(patch);
        const sum = (/** @type {"added" | "removed"} */ kind) => files.reduce((n, file) => n + file[kind], 0);
        let lines = 0;
        element.replaceChildren();
        render(element,
            truncated && notice("retrying", { reason: "Only the start of this diff is shown.", command: "loops diff" }),
            h("p.meta", {}, counted(files.length, "file"), tally({ added: sum("added"), removed: sum("removed") })),
            files.map((file) => fileView(file, (lines += file.lines.length) <= linesShown)));
    };
    return h("div.diff", { stamp: patch, draw });
}
