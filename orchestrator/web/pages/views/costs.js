import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { dollars, figure, moment } from "../core/format.js";
import { jobLink } from "../core/routes.js";
import { empty, heading, meter, pager, section, switcher, table } from "../parts/basics.js";
import { dayChart } from "../parts/day_chart.js";
import { ranked, spendNote, spendTable } from "../parts/spend.js";

/** @type {(label: string, value: string, ...foot: Child[]) => Child} */
const tile = (label, value, ...foot) => h("div.tile", {}, h("span.meta", {}, label), h("strong", {}, value), foot);

/** @type {(used: number, cap: number | null | undefined, text: (cap: number) => string) => Child} */
const againstCap = (used, cap, text) =>
    h("span.gauge", {}, typeof cap === "number" ? [meter(used, cap), `of ${text(cap)}`] : "no cap");

/** @param {Api.Cost} cost */
const tiles = ({ today, cost_usd: usd, calls, tokens }) => h("div.tiles", {},
    tile(`Since ${moment(today.since)}`, dollars(today.cost_usd),
        againstCap(today.cost_usd, today.cap.usd, dollars)),
    tile("Tokens today", figure(today.tokens.total), againstCap(today.tokens.total, today.cap.tokens, figure)),
    tile("This period", dollars(usd), h("span.gauge", {}, `${figure(calls)} calls`)),
    tile("Tokens this period", figure(tokens.total)));

/** @returns {Page<Api.Cost>} */
export function costsPage() {
    const period = switcher("period", { "30d": "30 days", "7d": "7 days", "90d": "90 days" });
    const jobs = pager(15);

    /** @param {Api.Cost} cost */
    function byJob({ by_job: groups, titles, caps }) {
        const rows = ranked(groups);
        return [
            table(["Job", "Cap", "Calls", "Tokens", "Cost"], jobs.shown(rows).map(([id, spend]) => [
                titles[id] ? h("a", { href: jobLink(id) }, titles[id]) : id,
                againstCap(spend.cost_usd, caps[id]?.usd, dollars),
                figure(spend.calls), figure(spend.tokens.total), dollars(spend.cost_usd),
            ]), { class: "spend" }),
            jobs.rest(rows),
        ];
    }

    return {
        load: () => get("cost", { since: period.chosen() }),
        title: () => "Costs",
        view: (cost) => [
            heading("Costs", period.view()),
            tiles(cost),
            spendNote(cost),
            cost.calls === 0 ? empty("No model has been called in this period.") : [
                section("By day", dayChart(cost)),
                h("div.halves", {},
                    section("By role", spendTable("Role", cost.by_role)),
                    section("By model", spendTable("Model", cost.by_model))),
                section("By job", byJob(cost)),
            ],
        ],
    };
}
