// One line of code, with its syntax colour and its changed words.

import { h } from "../core/dom.js";

/** @typedef {[start: number, end: number]} Range */

const mostWords = 300;

// These would hide or reorder the text around them, so that code reads otherwise than it runs.
const invisible = /([^\P{Cc}\t]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069])/u;

/** @param {string} character */
const codePoint = (character) => `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;

/** @param {string} text */
export const visibly = (text) =>
    text.split(invisible).map((part, at) => (at % 2 ? h("span.invisible", {}, codePoint(part)) : part));

/** @param {string} text */
export const wordsOf = (text) => text.match(/[\p{L}\p{M}\p{N}_]+|[ \t]+|./gsu) ?? [];

/**
 * Where each of two lines differs from the other. Nothing is marked in lines that share little.
 * @type {(before: string, after: string) => Range[][]}
 */
export function changedWords(before, after) {
    const [old, now] = [wordsOf(before), wordsOf(after)];
    /** @type {Range[][]} */
    const ranges = [[], []];
    if (old.length + now.length > 2 * mostWords) return ranges;
    const at = [0, 0];
    let shared = 0;
    for (const { value, added, removed } of Diff.diffArrays(old, now)) {
        const text = value.join("");
        if (!added && !removed) shared += text.trim().length;
        for (const side of added ? [1] : removed ? [0] : [0, 1]) {
            if (added || removed) ranges[side].push([at[side], at[side] + text.length]);
            at[side] += text.length;
        }
    }
    return shared >= 0.4 * Math.min(before.trim().length, after.trim().length) ? ranges : [[], []];
}

/**
 * @param {string} text
 * @param {import("./colour.js").Piece[] | undefined} coloured Used only if it spells `text`.
 * @param {Range[]} changed
 * @returns {Child}
 */
export function code(text, coloured, changed) {
    const pieces = coloured?.map((piece) => piece.text).join("") === text ? coloured : [{ text, scope: "" }];
    // The carriage return of a Windows line end shows only where it is what changed.
    const length = text.endsWith("\r") && changed.at(-1)?.[1] !== text.length ? text.length - 1 : text.length;
    let end = 0;
    return pieces.map(({ text: { length: size }, scope }) => {
        const start = end;
        end = Math.min(start + size, length);
        const cuts = [start, ...changed.flat().filter((cut) => cut > start && cut < end), end];
        return cuts.slice(1).map((to, index) => {
            const from = cuts[index];
            const part = visibly(text.slice(from, to));
            const isChanged = changed.some(([first, last]) => first <= from && from < last);
            return isChanged || scope ? h(isChanged ? "mark" : "span", { "data-scope": scope || null }, part) : part;
        });
    });
}
