// Jobs, one to a line.

import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";
import { jobLink } from "../core/routes.js";
import { gradeStanding, isFinished, jobStanding, mayApproveChecks, offered } from "../core/states.js";
import { reviewLink } from "./approval.js";
import { badge, meta, pager, since, sizeOf, when } from "./basics.js";
import { withNames } from "./evidence.js";
import { keptList } from "./kept_list.js";
import { progress } from "./progress.js";
import { archiveButton, pullRequestLink, unarchiveButton } from "./steering.js";

/** @param {Api.Job} job */
export const leftOutText = ({ left_out: paths }) => (paths.length ? `Left out: ${paths.join(", ")}` : "");

/** @param {Api.Job} job */
const remark = (job) =>
    [job.changed_nothing && "It changed nothing.", job.evidence === "checks_changed" && job.evidence_text,
        leftOutText(job), job.reason].filter(Boolean).join(" ");

/** @type {(job: Api.Job, tasks: Api.Task[]) => Child} */
const jobLine = (job, tasks) => h("li", { id: `job-${job.id}`, "data-stop": true },
    badge(jobStanding(job, tasks)),
    h("span.name", {}, h("a", { href: jobLink(job.id) }, job.title), h("span.of", { title: remark(job) }, remark(job))),
    sizeOf(job.size),
    progress(tasks),
    h("span.amount", {}, dollars(job.cost_usd)),
    h("span.age", {}, isFinished(job) ? when(job.changed_at) : since(job.created_at)));

/** @type {(jobs: Api.Job[], tasks: Api.Task[]) => Child} */
export const jobList = (jobs, tasks) =>
    h("ul.jobs", {}, jobs.map((job) => jobLine(job, tasks.filter((task) => task.job === job.id))));

/** @type {(job: Api.Job, standing: import("../core/states.js").Standing, tools: Child) => Child} */
const reviewRow = (job, standing, tools) => [
    h("div.about", {},
        h("h3", {}, h("a", { href: `${jobLink(job.id)}?tab=diff` }, job.title)),
        meta(badge(standing), sizeOf(job.size), dollars(job.cost_usd)),
        h("span.of", { title: job.evidence_text }, withNames(job.evidence_text)),
        [job.pull_request_text, leftOutText(job)].map((text) => text && h("span.of", { title: text }, text))),
    h("div.tools", {}, tools),
];

/** Gives the view of the jobs that are ready for review. One that is archived stays, with its Undo. */
export function reviewList() {
    /** @type {(jobs: Api.Job[]) => import("./kept_list.js").Entry<Api.Job>[]} */
    const keep = keptList("review");
    const pages = pager(10);

    /** @param {Api.Status} status */
    return ({ jobs, tasks }) => {
        const entries = keep(jobs.filter((job) => job.ready_for_review));
        return entries.length > 0 && [h("ul.jobs.reviews", {}, pages.shown(entries).map(({ card, isGone, props }) => {
            if (!isGone) {
                return h("li", props, reviewRow(card, gradeStanding(card),
                    [mayApproveChecks(card) && reviewLink(card), pullRequestLink(card), archiveButton(card)]));
            }
            // An old job leaves the status altogether once it is archived.
            const now = jobs.find(({ id }) => id === card.id);
            return h("li", props, !now || offered(now, "unarchive")
                ? reviewRow(card, { tone: "dropped", label: "archived" }, unarchiveButton(card, "Undo"))
                : reviewRow(card, jobStanding(now, tasks.filter(({ job }) => job === card.id)), null));
        })), pages.rest(entries)];
    };
}
