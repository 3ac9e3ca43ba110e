// What each step of the history showed, so that Back returns to the same place in the same page.

import { currentStop, focusStop } from "./keys.js";
import { show } from "./screen.js";

/** @typedef {{page: Page<any>, top: number, stop?: string}} Visit */

const mostKept = 20;

/** @type {Map<number, Visit>} */
const visits = new Map();
/** @type {Visit | undefined} */
let current;

history.scrollRestoration = "manual";

export const forgetVisits = () => visits.clear();

/** @param {() => Page<any>} makePage Called unless this step of the history has a page already. */
export function visit(makePage) {
    if (current) Object.assign(current, { top: scrollY, stop: currentStop()?.id });
    if (!history.state) history.replaceState(Math.random(), "");
    const { page, top, stop } = current = visits.get(history.state) ?? { page: makePage(), top: 0 };
    visits.delete(history.state);
    visits.set(history.state, current);
    if (visits.size > mostKept) visits.delete([...visits.keys()][0]);
    show(page, () => {
        const element = stop && document.getElementById(stop);
        if (element) focusStop(element);
        scrollTo(0, top);
    });
}
