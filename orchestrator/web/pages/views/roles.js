import { get, getRoles, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { button, heading, meta } from "../parts/basics.js";
import { openDialog } from "../parts/dialog.js";
import { fileEditor } from "../parts/file_editor.js";
import { field, submit, verbatim } from "../parts/forms.js";

const template = `description: What it is for. The planner reads this
kind: maker
prompt: |
  You are …
`;

/** @param {string} name */
const route = (name) => `roles/${encodeURIComponent(name)}`;

function newRole() {
    const fields = [
        field("Name", h("input", { name: "name", required: true, ...verbatim, ...draft("role-name") })),
        field("YAML", h("textarea.code", { name: "text", rows: 12, ...verbatim, ...draft("role-text", template) })),
    ];
    openDialog("New role", fields, submit("Add"), async ({ name, text }) => {
        const path = route(name.trim().toLowerCase());
        await send("PUT", path, { text, version: "" });
        location.assign(`#/${path}`);
    });
}

/** @param {Api.Role} role */
const roleCard = ({ name, description, kind, agent, model, runtime, read_only: readOnly }) =>
    h("a.card", { key: name, href: `#/${route(name)}` },
        h("span.line", {}, h("strong", {}, name), kind),
        h("span", {}, description),
        meta(agent, model, runtime, readOnly && "read-only"));

/** @type {Page<Api.Role[]>} */
const listPage = {
    load: getRoles,
    title: () => "Roles",
    view: (roles) =>
        [heading("Roles", button("New role", newRole, { class: "primary" })), h("div.roles", {}, roles.map(roleCard))],
};

/** @type {(name: string) => Page<Api.File>} */
const rolePage = (name) => ({
    load: () => get(`roles/${name}`),
    title: () => name,
    view: (file) => [
        h("header.card-head", {}, h("nav.trail", {}, h("a", { href: "#/roles" }, "Roles")), heading(name)),
        h("div.narrow", {}, fileEditor(`roles/${name}`, file)),
    ],
});

/** @param {string} name As it stands in the address, or "" for all. */
export const rolesPage = (name) => (name ? rolePage(name) : listPage);
