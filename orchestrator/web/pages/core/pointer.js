// Keeps a click on the control that it was aimed at, however the page changes meanwhile.
//
// 1. New data waits while a button of the pointer is down, and for a moment after it reaches a control.
// 2. If the control that the pointer has reached is pushed up or down, the page scrolls by as much.
// 3. A control that appears under the pointer by itself takes no click for a moment.
// 4. The second half of a double click goes to no other control than the first half did.

import { sleep } from "./api.js";

const controls = "a[href], button, summary, label";
const aimingTime = 1000;
const settlingTime = 700;

/** @type {{x: number, y: number} | undefined} */
let place;
/** @type {{control: Element, label: string | null, top: number} | undefined} */
let under;
/** @type {Element | null | false} */
let lastClicked = null;
let isAnchored = false;
let isDown = false;
let aimsUntil = 0;

function lookUnder() {
    const control = place && document.elementFromPoint(place.x, place.y)?.closest(controls);
    under = control ? { control, label: control.textContent, top: control.getBoundingClientRect().top } : undefined;
}

/** @param {PointerEvent} event */
function follow(event) {
    const before = under?.control;
    place = { x: event.clientX, y: event.clientY };
    isDown = event.buttons === 1;
    isAnchored = true;
    lookUnder();
    if (under?.control !== before) aimsUntil = under ? performance.now() + aimingTime : 0;
}

function forget() {
    place = under = undefined;
    isDown = false;
    aimsUntil = 0;
}

function afterChange() {
    const before = under;
    if (before && isAnchored && before.control.getClientRects().length) {
        const shift = before.control.getBoundingClientRect().top - before.top;
        // A short page needs room to scroll into.
        if (shift >= 1) document.body.style.minHeight = `${scrollY + shift + innerHeight}px`;
        if (Math.abs(shift) >= 1) scrollBy(0, shift);
    }
    lookUnder();
    if (!under) return;
    const { control, label } = under;
    // A link may hold a clock, but a button with a new label does something new.
    if (control === before?.control && (label === before.label || !control.matches("button"))) return;
    isAnchored = false;
    control.setAttribute("aria-disabled", "true");
    setTimeout(() => control.removeAttribute("aria-disabled"), settlingTime);
}

/** @param {MouseEvent} event */
function screenClick(event) {
    // What a click itself moves, as "Show more" does, is meant to move.
    isAnchored = false;
    const control = event.target instanceof Element && event.target.closest(controls);
    const isFromKeyboard = event.detail === 0;
    const isStray = event.detail > 1 && control !== lastClicked;
    if (event.detail === 1) lastClicked = control;
    if (!control || isFromKeyboard || !(isStray || control.hasAttribute("aria-disabled"))) return;
    event.preventDefault();
    event.stopPropagation();
}

/** Ends when new data may be drawn. */
export async function pointerAtRest() {
    while (isDown || performance.now() < aimsUntil) await sleep(50);
}

export function watchPointer() {
    addEventListener("pointermove", follow, true);
    addEventListener("pointerdown", follow, true);
    addEventListener("pointerup", () => {
        isDown = false;
        aimsUntil = 0;
    }, true);
    addEventListener("click", screenClick, true);
    addEventListener("scroll", lookUnder, true);
    for (const name of ["pointercancel", "contextmenu", "keydown", "blur"]) addEventListener(name, forget);
    document.documentElement.addEventListener("mouseleave", forget);
    new MutationObserver(afterChange)
        .observe(document.body, { subtree: true, childList: true, characterData: true, attributeFilter: ["open"] });
}
