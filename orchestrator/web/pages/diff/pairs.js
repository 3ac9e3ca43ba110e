// Finds which added line took the place of which removed line.

import { wordsOf } from "./code.js";

/** @typedef {import("./patch.js").Line} Line */
/** @typedef {{left?: Line, right?: Line}} Pair */

const farthest = 10;

/**
 * The share of their words that two lines have in common.
 * @type {(one: Line, other: Line) => number}
 */
function likeness(one, other) {
    const [a, b] = [one, other].map(({ text }) => new Set(wordsOf(text.slice(0, 300).trim())));
    return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

/**
 * Each line of the shorter run takes the likest of the lines that the longer run can spare. Both keep their order.
 * @type {(removed: Line[], added: Line[]) => Pair[]}
 */
function matched(removed, added) {
    const grows = removed.length <= added.length;
    const [fewer, more] = grows ? [removed, added] : [added, removed];
    /** @type {Map<number, Line>} */
    const partners = new Map();
    let next = 0;
    fewer.forEach((line, index) => {
        const spare = Math.min(farthest, more.length - next - (fewer.length - index));
        const scores = more.slice(next, next + spare + 1).map((other) => (spare ? likeness(line, other) : 0));
        const best = Math.max(...scores);
        next += best > 0.5 ? scores.indexOf(best) : 0;
        partners.set(next++, line);
    });
    return more.map((line, at) =>
        grows ? { left: partners.get(at), right: line } : { left: line, right: partners.get(at) });
}

/**
 * An unchanged line is on both sides.
 * @param {Line[]} lines
 */
export function sideBySide(lines) {
    /** @type {Pair[][]} */
    const runs = [];
    for (let at = 0; at < lines.length;) {
        /** @param {Line["kind"]} kind */
        const take = (kind) => {
            const from = at;
            while (lines[at]?.kind === kind) at += 1;
            return lines.slice(from, at);
        };
        runs.push(take("same").map((line) => ({ left: line, right: line })), matched(take("removed"), take("added")));
    }
    return runs.flat();
}
