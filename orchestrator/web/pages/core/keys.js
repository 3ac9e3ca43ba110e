// Keys that work on every page, unless something is being typed.

const stops = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-stop]")]);

/** The row, card or file that holds the focus. */
export const currentStop = () => document.activeElement?.closest("[data-stop]");

/** @param {Element} stop */
export function focusStop(stop) {
    const target = stop.matches("a") ? stop : stop.querySelector("a, button");
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/**
 * With no stop in focus, it begins at the first that has not been scrolled past.
 * @param {1 | -1} direction
 */
function move(direction) {
    const all = stops();
    const at = all.findIndex((stop) => stop === currentStop());
    const next = at < 0 ? all.find((stop) => stop.getBoundingClientRect().bottom > 0) : all[at + direction];
    if (!next) return;
    focusStop(next);
    next.scrollIntoView({ block: next.dataset.stop === "start" ? "start" : "nearest" });
}

/** @type {Map<string, () => unknown>} */
const keys = new Map(Object.entries({
    "/": () => document.getElementById("search")?.focus(),
    j: () => move(1),
    k: () => move(-1),
    v: () => /** @type {HTMLElement | null | undefined} */ (currentStop()?.querySelector(".seen input"))?.click(),
}));

/** @param {KeyboardEvent} event */
export function shortcut(event) {
    const fields = "input:not([type=checkbox]), textarea, select, dialog";
    const isTyping = event.target instanceof Element && event.target.closest(fields);
    const act = keys.get(event.key);
    if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
}
