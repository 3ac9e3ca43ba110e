// The one dialog. It stands outside the page, so no update touches it.

import { fixed, h, render } from "../core/dom.js";
import { button } from "./basics.js";
import { form } from "./forms.js";

const dialog = () => /** @type {HTMLDialogElement} */ (fixed("dialog"));

export const closeDialog = () => dialog().close();

/**
 * Closes once `action` has succeeded.
 * @param {string} title
 * @param {Child} fields
 * @param {Child} buttons
 * @param {import("./forms.js").Action} action
 */
export function openDialog(title, fields, buttons, action) {
    dialog().replaceChildren();
    render(dialog(), form({}, (values, pressed) => action(values, pressed).then(closeDialog),
        h("h2", { id: "dialog-title" }, title), fields,
        h("div.tools", {}, button("Close", closeDialog), buttons)));
    if (!dialog().open) dialog().showModal();
}
