// Edits a YAML file of the home. The daemon validates it, and refuses an edit of a version that has gone.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { draft, forgetDraft, hasDraft } from "../core/drafts.js";
import { refresh } from "../core/screen.js";
import { button, notice } from "./basics.js";
import { form, submit, verbatim } from "./forms.js";
import { toast } from "./toast.js";

/**
 * @param {string} route Under /api/.
 * @param {Api.File} file As it is on the server now.
 */
export function fileEditor(route, file) {
    const id = `file-${route}`;
    // A draft stays with the version that it began from, whatever has been loaded since.
    const baseSlot = `loops.base.${route}`;
    if (!hasDraft(id)) sessionStorage.setItem(baseSlot, file.version);
    const version = sessionStorage.getItem(baseSlot) ?? "";

    /** @param {Record<string, string>} values */
    const save = async ({ text }) => {
        await send("PUT", route, { text, version });
        toast(`Saved ${file.path}.`);
        refresh();
    };
    const discard = () => {
        forgetDraft(id);
        /** @type {HTMLTextAreaElement} */ (document.getElementById(id)).value = file.text;
        refresh();
    };
    const warnings = [
        version !== file.version &&
            "The file has changed on the server. Copy your edit, then discard it to load theirs.",
        ...file.warnings,
    ];
    // Settings that do not load come with no version, and a warning of their own.
    const whyReadOnly = file.version ? "Read-only here, because it runs on the host" : "Read-only here";
    return form({ class: "editor", keeps: true }, save,
        h("div.line", {}, h("code", {}, file.path), file.read_only && whyReadOnly),
        warnings.map((reason) => reason && notice("retrying", { reason, command: "" })),
        h("textarea.code", { key: version, name: "text", rows: 24, "aria-label": file.path, readonly: file.read_only,
                             ...verbatim, ...draft(id, file.text) }),
        !file.read_only && [
            h("div.tools", {}, submit("Save"), button("Discard changes", discard)),
            file.locked.length > 0 &&
                h("p.hint", {},
                    `Only an editor on the server can change ${file.locked.join(", ")}. Hidden values are kept.`),
        ]);
}
