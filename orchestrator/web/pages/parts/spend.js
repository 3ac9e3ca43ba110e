// Spend by group.

import { h } from "../core/dom.js";
import { counted, dollars, figure } from "../core/format.js";
import { empty, meter, table } from "./basics.js";

/**
 * The dearest first.
 * @param {Record<string, Api.Spend>} groups
 */
export const ranked = (groups) => Object.entries(groups).sort(([, a], [, b]) => b.cost_usd - a.cost_usd);

/** @type {(column: string, groups: Record<string, Api.Spend>) => Child} */
export function spendTable(column, groups) {
    const rows = ranked(groups);
    if (!rows.length) return empty("No model has been called.");
    const total = rows.reduce((sum, [, spend]) => sum + spend.cost_usd, 0);
    return table([column, "Share", "Calls", "Tokens", "Cost"], rows.map(([name, spend]) =>
        [name || "none", meter(spend.cost_usd, total, false), figure(spend.calls), figure(spend.tokens.total),
         dollars(spend.cost_usd)]), { class: "spend" });
}

/**
 * What the figures do not know exactly.
 * @param {Api.Spend} spend
 */
export const spendNote = ({ estimated_calls: estimated, unpriced_calls: unpriced }) => [
    estimated > 0 &&
        h("p.meta", {}, `Cut short, and counted at the most that they could cost: ${counted(estimated, "call")}.`),
    unpriced > 0 && h("p.meta", {}, `Left out, because the model has no price: ${counted(unpriced, "call")}.`),
];
