// The spend of each budget day, against the cap.

import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";

const dayLength = 86_400_000;
const dayLabel = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

/** @type {Chart | undefined} */
let chart;

/**
 * Every date of the period, so that a quiet day leaves a gap.
 * @param {Api.Cost} cost
 */
function daysOf({ since, today, by_day: spent }) {
    const known = [today.since, since ?? today.since, ...Object.keys(spent)]
        .map((time) => Date.parse(time.slice(0, 10)));
    const first = Math.min(...known);
    return Array.from({ length: (Math.max(...known) - first) / dayLength + 1 }, (_, index) => {
        const day = new Date(first + index * dayLength);
        return { label: dayLabel.format(day), usd: spent[day.toISOString().slice(0, 10)]?.cost_usd ?? 0 };
    });
}

/** @param {Api.Cost} cost */
export function dayChart(cost) {
    const days = daysOf(cost);
    const cap = cost.today.cap.usd;
    const style = getComputedStyle(document.body);
    const [bar, limit, text, line] =
        ["running", "stuck", "muted", "line"].map((name) => style.getPropertyValue(`--${name}`));
    // A cap far above the spend would flatten the bars.
    const showsCap = cap !== null && days.some(({ usd }) => usd > cap / 10);

    /** @param {HTMLCanvasElement} canvas */
    const draw = (canvas) => {
        chart?.destroy();
        const spent = { type: "bar", label: "Spent", data: days.map(({ usd }) => usd), backgroundColor: bar,
                        borderRadius: 3, maxBarThickness: 36 };
        const capped = { type: "line", label: "Cap of a day", data: days.map(() => cap), borderColor: limit,
                         backgroundColor: "transparent", borderWidth: 1.5, borderDash: [5, 4], pointRadius: 0 };
        chart = new Chart(canvas, {
            data: { labels: days.map(({ label }) => label), datasets: showsCap ? [spent, capped] : [spent] },
            options: {
                animation: false,
                maintainAspectRatio: false,
                interaction: { mode: "index", intersect: false },
                plugins: {
                    legend: { display: showsCap, align: "end", labels: { color: text, boxWidth: 14, boxHeight: 8 } },
                    tooltip: { callbacks: { label: (/** @type {{raw: number}} */ { raw }) => dollars(raw) } },
                },
                scales: {
                    x: { grid: { display: false }, ticks: { color: text, maxRotation: 0, autoSkipPadding: 24 } },
                    y: { min: 0, suggestedMax: 0.05, grid: { color: line, drawBorder: false },
                         ticks: { color: text, maxTicksLimit: 6, callback: dollars } },
                },
            },
        });
    };
    const description = days.filter(({ usd }) => usd).map(({ label, usd }) => `${label}: ${dollars(usd)}`).join(", ");
    return h("div.paper", {}, h("div.chart", {},
        h("canvas", { role: "img", "aria-label": description, stamp: JSON.stringify([days, cap, text]), draw })));
}
