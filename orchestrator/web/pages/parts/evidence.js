// A job's grade and the facts behind it. The server words them.

import { h } from "../core/dom.js";
import { gradeStanding } from "../core/states.js";

/**
 * Names stand between backticks. Nothing else is markup, since agents chose some of the words.
 * @param {string} text
 */
export const withNames = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @param {Api.EvidencePoint} point */
const pointItem = ({ text, output, alert }) => h("li", {}, withNames(text),
    output && h("details.given", { open: alert },
        h("summary", {}, "The old checks' output"), h("pre.log", { tabindex: 0 }, output)));

/**
 * @param {Api.JobDetail} job
 * @param {boolean} inFull Otherwise it leaves out the facts that are no warning.
 * @param {Child} tools
 */
export function evidence(job, inFull, tools) {
    const points = job.evidence_detail.points.filter(({ alert }) => inFull || alert);
    return job.tip !== job.base && !job.changed_nothing && job.state !== "cancelled" &&
        h("div.evidence", { key: "evidence", "data-tone": gradeStanding(job).tone },
            h("div.heading", {}, h("strong", {}, withNames(job.evidence_text)), h("div.tools", {}, tools)),
            points.length > 0 && h("ul", {}, points.map(pointItem)));
}
