// Figures and times as people read them.

/** @param {number} usd */
export function dollars(usd) {
    if (usd > 0 && usd < 0.005) return "<$0.01";
    return usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
}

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

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit" });
const dayOfYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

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
