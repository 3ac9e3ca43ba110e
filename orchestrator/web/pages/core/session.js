// The token, which this browser keeps until its user signs out or the daemon refuses it.

const slot = "loops.token";

let changed = () => {};

export const token = () => localStorage.getItem(slot) ?? "";

/** @param {() => void} listener */
export function onSessionChange(listener) {
    changed = listener;
    addEventListener("storage", ({ key }) => key === slot && listener());
}

/** @param {string} value */
export function signIn(value) {
    localStorage.setItem(slot, value);
    changed();
}

export function signOut() {
    localStorage.removeItem(slot);
    changed();
}

/**
 * The token of a sign-in link, or "".
 * @param {string} link
 */
export const tokenIn = (link) => new URLSearchParams(link.split("#")[1]).get("token") ?? "";

/** Signs in if the address is a sign-in link, which then leaves the history. */
export function takeTokenFromAddress() {
    const value = tokenIn(location.hash);
    if (!value) return false;
    history.replaceState(null, "", "#/board");
    signIn(value);
    return true;
}
