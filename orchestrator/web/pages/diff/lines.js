// A file's changed lines, in one column or two, with the comments on them and the gaps between them.

import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { button } from "../parts/basics.js";
import { changedWords, code, visibly } from "./code.js";
import { sideBySide } from "./pairs.js";

/** @typedef {import("./file.js").ChangedFile} ChangedFile */
/** @typedef {import("./patch.js").Line} Line */

const step = 20;
const linesInPart = 2000;
const usualContext = 3;

/**
 * The unchanged lines before hunk `index`, or after the last: those that have been opened, and buttons for more.
 * @type {(file: ChangedFile, index: number, rows: (lines: Line[]) => Child) => Child}
 */
function gap(file, index, rows) {
    const { hunks } = file.patch;
    const [above, below] = [hunks[index - 1], hunks.at(index)];
    const content = file.contents.now;
    const whole = content?.text?.replace(/\n$/, "").split("\n");
    /** @param {"old" | "now"} side */
    const after = (side) => (above ? above[side] + above.lines.filter((line) => line[side]).length : 1);
    const [old, now] = [after("old"), after("now")];
    const canOpen = file.change && ["modified", "renamed"].includes(file.kind) && (whole || !content);
    // Until the file is loaded, only a hunk that ends with all of its context may have lines after it.
    const mayGoOn = () => canOpen && above.lines.slice(-usualContext).every(({ kind }) => kind === "same");
    const size = below ? below.now - now : whole && canOpen ? whole.length + 1 - now : mayGoOn() ? Infinity : 0;
    const opened = file.opened.get(index) ?? { top: 0, bottom: 0 };
    const top = whole ? Math.min(opened.top, size) : 0;
    const bottom = whole ? Math.min(opened.bottom, size - top) : 0;
    const hidden = size - top - bottom;

    /** @type {(from: number, length: number) => Child} */
    const unchanged = (from, length) => rows(Array.from({ length }, (_, at) =>
        ({ kind: "same", text: whole?.[now + from + at - 1] ?? "", old: old + from + at, now: now + from + at })));
    /** @type {(label: string, title: string, end: "top" | "bottom", count: number) => Child} */
    const opener = (label, title, end, count) => button(label, () => {
        file.opened.set(index, { ...opened, [end]: opened[end] + count });
        file.load();
        file.touch();
    }, { title });
    return [
        unchanged(0, top),
        hidden > 0 && h("div.gap", { key: `gap ${index}` },
            canOpen && [
                above && hidden > step && opener(`↓ ${step}`, `Show the next ${step} lines`, "top", step),
                below && hidden > step && opener(`↑ ${step}`, `Show the ${step} lines before`, "bottom", step),
                opener(below ? `Show ${counted(hidden, "line")}` : "Show the rest", "", "top", hidden),
            ],
            h("code", {}, visibly(below?.heading.trimEnd() ?? ""))),
        unchanged(size - bottom, bottom),
    ];
}

/** @type {(file: ChangedFile, isSplit: boolean, review: import("./review.js").Review) => Child} */
export function linesView(file, isSplit, review) {
    /** @type {Map<Line, import("./code.js").Range[]>} */
    const changed = new Map();

    /** @type {(line: Line | undefined, side: "old" | "now") => Child} */
    const number = (line, side) => (line?.[side] && review.isOpen
        ? h("button.number", { type: "button", class: line.kind, "data-number": line[side],
            tabindex: line.kind === "same" && -1, onclick: () => review.begin(file, line),
            "aria-label": `Comment on ${side === "old" ? "old " : ""}line ${line[side]}` })
        : h("span.number", { class: line?.kind ?? "absent", "data-number": line?.[side] || null }));

    /** @param {Line | undefined} line */
    const text = (line) => h("code.text", { class: line?.kind ?? "absent" }, line && [
        code(line.text, line.now ? file.colours.now[line.now] : file.colours.old[line.old], changed.get(line) ?? []),
        line.lacksEnd && h("span.invisible", {}, "no line end"),
    ]);

    /** @param {Line[]} lines */
    function rows(lines) {
        const pairs = sideBySide(lines);
        for (const { left, right } of pairs) {
            if (!left || !right || left === right) continue;
            const [before, after] = changedWords(left.text, right.text);
            changed.set(left, before).set(right, after);
        }
        if (!isSplit) {
            return lines.map((line) => [
                h("div.row", { key: `${line.old} ${line.now}` }, number(line, "old"), number(line, "now"), text(line)),
                review.commentOn(file, line),
            ]);
        }
        return pairs.map(({ left, right }) => [
            h("div.row", { key: `${left?.old} ${right?.now}` },
                number(left, "old"), text(left), number(right, "now"), text(right)),
            left !== right && left && review.commentOn(file, left),
            right && h("div.right", { key: `on ${right.now}` }, review.commentOn(file, right)),
        ]);
    }

    const { hunks } = file.patch;
    let room = file.parts * linesInPart;
    const shown = hunks.map(({ lines }, index) => {
        const fitting = lines.slice(0, Math.max(0, room));
        room -= lines.length;
        return fitting.length > 0 && [gap(file, index, rows), rows(fitting)];
    });
    const showMore = () => {
        file.parts += 1;
        file.touch();
    };
    return h("div.lines", { class: isSplit && "two" }, shown, room >= 0 ? gap(file, hunks.length, rows)
        : h("div.gap", { key: "more" }, button(`Show more of this diff (${counted(-room, "line")} left)`, showMore)));
}
