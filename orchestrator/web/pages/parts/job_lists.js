// Jobs, one to a line.

import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";
import { jobLink } from "../core/routes.js";
import { gradeStanding, isFinished, jobStanding, mayApproveChecks } from "../core/states.js";
import { badge, since, when } from "./basics.js";
import { withNames } from "./evidence.js";
import { progress } from "./progress.js";
import { archiveButton, pullRequestLink } from "./steering.js";

/** @param {Api.Job} job */
export const leftOutText = ({ left_out: paths }) => (paths.length ? `Left out: ${paths.join(", ")}` : "");

/** @param {Api.Job} job */
const remark = (job) =>
    [job.changed_nothing && "It changed nothing.", job.evidence === "checks_changed" && job.evidence_text,
        leftOutText(job), job.reason].filter(Boolean).join(" ");

/** @type {(job: Api.Job, tasks: Api.Task[]) => Child} */
const jobLine = (job, tasks) => h("li", { key: job.id },
    badge(jobStanding(job, tasks)),
    h("span.name", {}, h("a", { href: jobLink(job.id) }, job.title), h("span.of", { title: remark(job) }, remark(job))),
    progress(tasks),
    h("span.amount", {}, dollars(job.cost_usd)),
    h("span.age", {}, isFinished(job) ? when(job.changed_at) : since(job.created_at)));

/** @type {(jobs: Api.Job[], tasks: Api.Task[]) => Child} */
export const jobList = (jobs, tasks) =>
    h("ul.jobs", {}, jobs.map((job) => jobLine(job, tasks.filter((task) => task.job === job.id))));

/** @param {Api.Job[]} jobs */
export const reviewList = (jobs) => h("ul.jobs.reviews", {}, jobs.map((job) => h("li", { key: job.id },
    badge(gradeStanding(job)),
    h("span.name", {}, h("a", { href: `${jobLink(job.id)}?tab=summary` }, job.title),
        h("span.of", { title: job.evidence_text }, withNames(job.evidence_text)),
        job.pull_request_text && h("span.of", { title: job.pull_request_text }, job.pull_request_text),
        job.left_out.length > 0 && h("span.of", { title: leftOutText(job) }, leftOutText(job))),
    h("div.tools", {},
        mayApproveChecks(job) && h("a.button", { href: `${jobLink(job.id)}?tab=diff` }, "Review the checks"),
        pullRequestLink(job), archiveButton(job)))));
