// Markdown from agents and users. Its HTML shows as text, and it can load nothing and submit nothing.

import { h } from "../core/dom.js";

marked.use({
    tokenizer: { html: () => undefined, tag: () => undefined },
    renderer: { checkbox: (/** @type {boolean} */ checked) => (checked ? "☑ " : "☐ ") },
    /** @param {{type: string}} token */
    walkTokens(token) {
        if (token.type === "image") token.type = "text";
    },
});

const rules = {
    ALLOWED_TAGS: ["a", "blockquote", "br", "code", "del", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li",
                   "ol", "p", "pre", "strong", "table", "tbody", "td", "th", "thead", "tr", "ul"],
    ALLOWED_ATTR: ["href", "start"],
    ADD_URI_SAFE_ATTR: ["start"],
    ALLOWED_URI_REGEXP: /^https?:\/\//i,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
};

/** @param {string} text */
const parsed = (text) => DOMPurify.sanitize(marked.parse(text, { headerIds: false }), rules);

/**
 * Its words alone, for a place that has room for one line.
 * @param {string} text
 */
export const withoutMarkup = (text) => (parsed(text).textContent ?? "").replace(/\s+/g, " ").trim();

/** @param {string} text */
export function markdown(text) {
    /** @param {HTMLElement} element */
    const draw = (element) => {
        element.replaceChildren(parsed(text));
        for (const link of element.querySelectorAll("a")) {
            link.rel = "noopener noreferrer";
            link.target = "_blank";
        }
    };
    return h("div.prose", { stamp: text, draw });
}
