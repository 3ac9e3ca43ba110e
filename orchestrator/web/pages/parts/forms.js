// Forms that are sent once, show a refusal in place, and keep their text until it has been accepted.

import { messageOf } from "../core/api.js";
import { h } from "../core/dom.js";
import { forgetDraft } from "../core/drafts.js";

/** @typedef {(values: Record<string, string>, button: string) => Promise<unknown>} Action */

/**
 * @param {object} props With `keeps`, its fields stay filled once it has been sent.
 * @param {Action} action Gets the fields by name, and the name of the button that was pressed.
 * @param {Child[]} children
 */
export function form(props, action, ...children) {
    /** @param {SubmitEvent} event */
    const onsubmit = async (event) => {
        event.preventDefault();
        const element = /** @type {HTMLFormElement} */ (event.target);
        const fault = /** @type {HTMLElement} */ (element.querySelector(".fault"));
        if (element.hasAttribute("aria-busy")) return;
        element.setAttribute("aria-busy", "true");
        fault.textContent = "";
        try {
            const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, `${value}`]));
            await action(values, event.submitter?.getAttribute("name") ?? "");
            for (const { id } of element.elements) forgetDraft(id);
            if (!element.hasAttribute("keeps")) element.reset();
        } catch (error) {
            fault.textContent = messageOf(error);
            fault.scrollIntoView({ block: "nearest" });
        }
        element.removeAttribute("aria-busy");
    };
    /** @param {KeyboardEvent & {currentTarget: HTMLFormElement}} event */
    const onkeydown = (event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
    };
    return h("form", { ...props, onsubmit, onkeydown }, children, h("p.fault", { role: "alert", draw: () => {} }));
}

/** @type {(label: string, control: Child, hint?: string) => Child} */
export const field = (label, control, hint) =>
    h("label.field", {}, h("span", {}, label, hint && h("small", {}, hint)), control);

/** @type {(props: object, options: string[][]) => Child} Each option is a value and its label. */
export const select = (props, options) =>
    h("select", props, options.map(([value, label]) => h("option", { key: value, value }, label ?? value)));

/** @type {(label: string, props?: object) => Child} */
export const submit = (label, props = {}) => h("button.primary", { type: "submit", ...props }, label);

/** For paths, commands and code, which a phone must not correct. */
export const verbatim = { spellcheck: "false", autocapitalize: "off", autocorrect: "off", autocomplete: "off" };

export const priorities = [["low"], ["medium"], ["high"], ["critical"]];
