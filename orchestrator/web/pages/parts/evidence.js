// A job's grade and the facts behind it. The server words them.

import { h } from "../core/dom.js";
import { gradeStanding, mayApproveChecks } from "../core/states.js";
import { button } from "./basics.js";
import { steer } from "./commands.js";
import { openDialog } from "./dialog.js";
import { submit } from "./forms.js";

/**
 * Names stand between backticks. Nothing else is markup, since agents chose some of the words.
 * @param {string} text
 */
export const withNames = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @param {Api.Job} job */
const approveButton = (job) => button("Approve changed checks", () =>
    openDialog("Approve the changed checks?",
        [h("p", {}, h("strong", {}, job.title)),
            h("p", {}, "They take the place of the old checks, which no longer hold for this job's work.")],
        submit("Approve"), () => steer(job, "approve")), { class: "primary" });

/** @param {Api.EvidencePoint} point */
const pointItem = ({ text, output, alert }) => h("li", {}, withNames(text),
    output && h("details.given", { open: alert },
        h("summary", {}, "The old checks' output"), h("pre.log", { tabindex: 0 }, output)));

/** @param {Api.JobDetail} job */
export const evidence = (job) => job.tip !== job.base && !job.changed_nothing && job.state !== "cancelled" &&
    h("div.evidence", { key: "evidence", "data-tone": gradeStanding(job).tone },
        h("div.heading", {}, h("strong", {}, withNames(job.evidence_text)),
            h("div.tools", {}, mayApproveChecks(job) && approveButton(job))),
        job.evidence_detail.points.length > 0 && h("ul", {}, job.evidence_detail.points.map(pointItem)));
