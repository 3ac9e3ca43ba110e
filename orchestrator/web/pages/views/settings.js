import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { signOut } from "../core/session.js";
import { button, heading, notice, section } from "../parts/basics.js";
import { fileEditor } from "../parts/file_editor.js";

/** @param {Api.Health} health */
function findingsOf({ findings }) {
    const faults = findings.filter(({ severity }) => severity !== "ok");
    if (!faults.length) return notice("done", { reason: "All is well.", command: "" });
    return faults.map(({ severity, text, mend }) =>
        notice(severity === "critical" ? "stuck" : "retrying", { reason: text, command: mend }));
}

function leave() {
    sessionStorage.clear();
    signOut();
}

/** @returns {Page<[Api.File, Api.Health]>} */
export const settingsPage = () => ({
    load: () => Promise.all([get("settings"), get("health")]),
    title: () => "Settings",
    view: ([file, health]) => [
        heading("Settings", button("Sign out", leave)),
        h("div.split.wide-first", {}, fileEditor("settings", file), section("Health", findingsOf(health))),
    ],
});
