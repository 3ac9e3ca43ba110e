// Figures and times as people read them.

// Formatters are slow to make, and a board uses them hundreds of times.
const currency = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

/** @param {number} usd */
export const dollars = (usd) => (usd > 0 && usd < 0.005 ? "<$0.01" : currency.format(usd));

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

/**
 * "1.2M".
 * @param {number} count
 */
export const figure = (count) => compact.format(count);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} milliseconds */
export function span(milliseconds) {
    const seconds = Math.max(0, Math.floor(milliseconds / 1000));
    const minutes = Math.floor(seconds / 60);
    const hours = Math.floor(minutes / 60);
    if (hours >= 48) return `${Math.floor(hours / 24)}d`;
    if (hours) return `${hours}h ${minutes % 60}m`;
    if (minutes >= 10) return `${minutes}m`;
    return minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const dayOfYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const inFull = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} time */
export const exactMoment = (time) => inFull.format(new Date(time));

/**
 * In the reader's zone, with the date unless it is today.
 * @param {string | number} time
 */
export function moment(time) {
    const date = new Date(time);
    const isToday = date.toDateString() === new Date().toDateString();
    return `${isToday ? "" : `${dayOfYear.format(date)}, `}${timeOfDay.format(date)}`;
}

/**
 * "gave_up" as "gave up".
 * @param {string} name
 */
export const words = (name) => name.replaceAll("_", " ");

/**
 * Cut at whole characters.
 * @param {string} text
 * @param {number} length
 */
export function shortened(text, length) {
    const characters = [...text];
    return characters.length > length ? `${characters.slice(0, length - 1).join("").trimEnd()}…` : text;
}
