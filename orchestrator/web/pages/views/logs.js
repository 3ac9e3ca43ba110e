// A search through the logs of every attempt.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { groupBy } from "../core/groups.js";
import { attemptLink, choose, queried } from "../core/routes.js";
import { refresh } from "../core/screen.js";
import { empty, heading, meta, when } from "../parts/basics.js";
import { verbatim } from "../parts/forms.js";

/** @type {(text: string, query: string) => Child} */
function highlighted(text, query) {
    if (!query) return text;
    const pattern = new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
    return text.split(pattern).map((part, index) => (index % 2 ? h("mark", {}, part) : part));
}

/** @param {Api.Match[]} matches */
const byLog = (matches) => [...groupBy(matches, ({ attempt, stream }) => `${attempt} ${stream}`)];

/** @type {(key: string, lines: Api.Match[], query: string) => Child} */
function excerpt(key, lines, query) {
    const [{ attempt, job, card, title, role, label, stream, at }] = lines;
    return h("article.excerpt", { key },
        h("header.line", {}, h("a", { href: attemptLink(job, card === job ? null : card, attempt) }, title),
            meta(role, label, stream, at && when(at))),
        h("ol", {}, lines.sort((a, b) => a.line - b.line).map(({ line, text }) =>
            h("li", { key: line, "data-line": line }, h("span", {}, highlighted(text, query))))));
}

/** @returns {Page<Api.Matches & {query: string}>} */
export function logsPage() {
    /** @param {{target: HTMLInputElement}} event */
    const oninput = ({ target }) => {
        choose({ q: target.value });
        refresh();
    };
    return {
        polls: true,
        async load() {
            const query = queried("q");
            return { query, ...await get("logs", { q: query }) };
        },
        title: () => "Logs",
        view: ({ query, matches, truncated }) => [
            heading("Logs"),
            h("input", { id: "search", type: "search", maxlength: 200, placeholder: "Search every attempt's logs",
                         "aria-label": "Search", ...verbatim, value: queried("q"), oninput }),
            matches.length ? byLog(matches).map(([key, lines]) => excerpt(key, lines, query))
                           : empty(query ? "No line holds that text." : "No attempt has written anything yet."),
            truncated && h("p.meta", {}, "These are the latest lines. There may be older ones."),
        ],
    };
}
