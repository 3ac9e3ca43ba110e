// Sends steering commands, and says what came of them.

import { messageOf, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, shortened, words } from "../core/format.js";
import { refresh } from "../core/screen.js";
import { button } from "./basics.js";
import { openDialog } from "./dialog.js";
import { submit } from "./forms.js";
import { toast } from "./toast.js";

/** @param {Api.Reply} reply */
function told({ message, changed: [first, ...others] }) {
    if (message || !first) return message || "Done.";
    const rest = others.length ? `, and ${counted(others.length, "other card")} changed` : "";
    return `${shortened(first.title, 60)}: ${words(first.state)}${rest}.`;
}

/** @param {string} path */
export async function command(path, body = {}) {
    toast(told(await send("POST", path, body)));
    refresh();
}

/** @type {(card: {id: string}, verb: string, body?: object) => Promise<void>} */
export const steer = ({ id }, verb, body) => command(`cards/${id}/${verb}`, body);

/**
 * Carries out one of a card's actions, with what the person has added to its arguments.
 * @param {Api.Action} offered
 */
export function perform({ operation, arguments: { id, ...known } }, more = {}) {
    const verb = operation.replace("_", "-");
    return command(id ? `cards/${id}/${verb}` : verb, { ...known, ...more });
}

/**
 * A button that acts once for a double click, and whose failure shows as a toast.
 * @type {(label: string, act: () => Promise<unknown>, props?: object) => Child}
 */
export const action = (label, act, props) => button(label, async ({ currentTarget: pressed, detail: clicks }) => {
    if (clicks > 1 || pressed.hasAttribute("aria-busy")) return;
    pressed.setAttribute("aria-busy", "true");
    await act().catch((error) => toast(messageOf(error), "stuck"));
    pressed.removeAttribute("aria-busy");
}, props);

/**
 * For what cannot be undone.
 * @type {(card: Api.Card, label: string, effect: string, act: () => Promise<unknown>) => Child}
 */
export const confirmed = (card, label, effect, act) =>
    button(label, () => openDialog(`${label}?`, [h("p", {}, h("strong", {}, card.title)), h("p", {}, effect)],
        submit(label, { class: "danger" }), act));
