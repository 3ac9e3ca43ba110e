// Approving what may do harm unread: a push of protected paths, or changed checks. It is offered only by the diff.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { jobLink } from "../core/routes.js";
import { mayApproveChecks } from "../core/states.js";
import { button } from "./basics.js";
import { steer } from "./commands.js";
import { openDialog } from "./dialog.js";
import { submit } from "./forms.js";

/** @param {Api.Job} job */
const isForPush = (job) => job.hold === "protected_paths";

/** @param {Api.Job} job */
export const needsApproval = (job) => isForPush(job) || mayApproveChecks(job);

/** @param {Api.Job} job */
export const reviewLink = (job) => needsApproval(job) &&
    h("a.button.primary", { href: `${jobLink(job.id)}?tab=diff` },
        isForPush(job) ? "Review the push" : "Review the checks");

/** @param {Api.JobDetail} job As it was when its diff was read. */
async function approve(job) {
    /** @type {Api.JobDetail} */
    const now = await get(`cards/${job.id}`);
    if (now.hold !== job.hold) {
        throw new Error("The job has changed since you opened this. Close it, and read the diff again.");
    }
    await steer(job, "approve", { tip: job.tip });
}

/** @param {Api.JobDetail} job */
export function approveButton(job) {
    const [label, question, effect] = isForPush(job)
        ? ["Approve push", "Approve the push?",
            "The branch is pushed as this diff shows it. The forge may then run its CI files with your secrets."]
        : ["Approve changed checks", "Approve the changed checks?",
            "They take the place of the old checks, which no longer hold for this job's work."];
    const text = [h("p", {}, h("strong", {}, job.title)), job.reason && h("p.reason", {}, job.reason),
        h("p", {}, effect)];
    return needsApproval(job) &&
        button(label, () => openDialog(question, text, submit("Approve"), () => approve(job)), { class: "primary" });
}
