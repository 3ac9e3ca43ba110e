// What has been typed and not yet sent. It outlives its field, a change of page and a reload.

/** @param {string} id */
const slot = (id) => `loops.draft.${id}`;

/**
 * The props of a field that keeps its text.
 * @param {string} id
 * @param {string} initial
 */
export function draft(id, initial = "") {
    return {
        id,
        value: sessionStorage.getItem(slot(id)) ?? initial,
        /** @param {{target: HTMLInputElement}} event */
        oninput: ({ target }) => sessionStorage.setItem(slot(id), target.value),
    };
}

/** @param {string} id */
export const hasDraft = (id) => sessionStorage.getItem(slot(id)) !== null;

/** @param {string} id */
export const forgetDraft = (id) => sessionStorage.removeItem(slot(id));
