// Describes elements, and makes the document match. An element that is still wanted is kept, so what
// is typed, focused, selected or scrolled survives an update. No string is ever read as markup.

import { groupBy } from "./groups.js";

/**
 * Attributes and `on…` handlers, and these:
 * - `key`: tells it from its siblings, wherever it moves among them.
 * - `value`, `checked`, `selected`, `open`: set once, and the user's from then on.
 * - `vars`: CSS custom properties, since the content policy forbids a style attribute.
 * - `draw`, `stamp`: `draw(element)` fills it in place of children, again whenever `stamp` changes.
 * @typedef {Record<string, any>} Props
 * @typedef {{tag: string, props: Props, children: Shape[], text?: string}} Shape
 * @typedef {Shape | string | number | false | null | undefined | Children} Child
 * @typedef {Child[]} Children
 */

const svgNamespace = "http://www.w3.org/2000/svg";
const setOnce = new Set(["value", "checked", "selected", "open"]);
const notAttributes = new Set(["key", "vars", "draw", "stamp"]);

/** @type {WeakMap<Node, Shape>} */
const shapes = new WeakMap();

/**
 * @param {string} selector A tag and its classes: "a.card".
 * @param {Props} props
 * @param {Children} children
 * @returns {Shape}
 */
export function h(selector, props = {}, ...children) {
    const [tag, ...classes] = selector.split(".");
    const all = [...classes, props.class].filter(Boolean).join(" ");
    return { tag, props: all ? { ...props, class: all } : props, children: flatten(children) };
}

/**
 * @param {Children} children
 * @returns {Shape[]}
 */
function flatten(children) {
    return children.flatMap((child) => {
        if (Array.isArray(child)) return flatten(child);
        if (child === false || child === null || child === undefined || child === "") return [];
        return typeof child === "object" ? child : { tag: "#text", props: {}, children: [], text: `${child}` };
    });
}

/**
 * @param {Element} parent
 * @param {Children} children
 */
export function render(parent, ...children) {
    const focused = document.activeElement;
    reconcile(parent, flatten(children));
    if (focused && focused !== document.activeElement && document.activeElement === document.body) {
        // It was moved, or made anew in another place, as a card is when it changes columns.
        const heir = focused.isConnected ? focused : document.getElementById(focused.id);
        if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
    }
}

/**
 * Siblings that look alike are matched in order.
 * @param {Shape} shape
 */
const identity = ({ tag, props }) => `${tag} ${props.key ?? props.id ?? props.class?.split(" ")[0] ?? ""}`;

/**
 * @param {Element} parent
 * @param {Shape[]} wanted
 */
function reconcile(parent, wanted) {
    const spare = groupBy(parent.childNodes, (node) => {
        const shape = shapes.get(node);
        return shape ? identity(shape) : "";
    });
    const nodes = wanted.map((shape) => spare.get(identity(shape))?.shift() ?? create(shape, parent));
    for (const node of [...spare.values()].flat()) node.remove();

    let next = parent.firstChild;
    nodes.forEach((node, index) => {
        if (node === next) next = node.nextSibling;
        else parent.insertBefore(node, next);
        update(node, wanted[index]);
    });
}

/**
 * @param {Shape} shape
 * @param {Element} parent
 */
function create({ tag }, parent) {
    if (tag === "#text") return document.createTextNode("");
    const isSvg = tag === "svg" || parent.namespaceURI === svgNamespace;
    return isSvg ? document.createElementNS(svgNamespace, tag) : document.createElement(tag);
}

/**
 * @param {Node} node
 * @param {Shape} shape
 */
function update(node, shape) {
    const before = shapes.get(node);
    shapes.set(node, shape);
    if (!(node instanceof HTMLElement || node instanceof SVGElement)) {
        if (before?.text !== shape.text) node.textContent = shape.text ?? "";
        return;
    }
    const { props } = shape;
    for (const name of Object.keys({ ...before?.props, ...props })) {
        if (props[name] !== before?.props[name]) setProp(node, name, props[name]);
    }
    for (const [name, value] of Object.entries(props.vars ?? {})) node.style.setProperty(`--${name}`, value);

    if (!props.draw) reconcile(node, shape.children);
    else if (!before || before.props.stamp !== props.stamp) props.draw(node);

    if (before) return;
    for (const name of setOnce) {
        if (props[name] !== undefined) Reflect.set(node, name, props[name]);
    }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {unknown} value
 */
function setProp(element, name, value) {
    if (notAttributes.has(name) || setOnce.has(name)) return;
    if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
    else if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : `${value}`);
}

/**
 * An element that index.html holds.
 * @param {string} id
 */
export const fixed = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
