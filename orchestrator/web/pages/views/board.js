// The morning's page: what needs a person, what is ready for review, and what is still at work.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";
import { isFinished, jobNeedsPerson } from "../core/states.js";
import { button, empty, meter, notice, pager } from "../parts/basics.js";
import { action, command } from "../parts/commands.js";
import { jobList, reviewList } from "../parts/job_lists.js";
import { newJob } from "../parts/new_job.js";
import { requestList } from "../parts/requests.js";

/**
 * The longest wait comes first.
 * @param {Api.Status} status
 */
const needingPerson = ({ jobs, tasks }) =>
    [...jobs.filter(jobNeedsPerson), ...tasks.filter((task) => task.needs_person)]
        .sort((a, b) => Date.parse(a.changed_at) - Date.parse(b.changed_at));

/** @param {Api.Status} status */
function masthead({ jobs, paused, slots, today }) {
    const cap = today.cap.usd;
    return h("div.heading", {},
        h("h1", {}, "Board"),
        h("span.gauge", {}, meter(slots.used, slots.total, false),
            `${Math.max(0, slots.total - slots.used)} of ${slots.total} slots free`),
        h("a.gauge", { href: "#/costs" }, cap !== null && meter(today.cost_usd, cap),
            `${dollars(today.cost_usd)}${cap === null ? "" : ` of ${dollars(cap)}`} today`),
        h("div.tools", {},
            action(paused ? "Resume" : "Pause", () => command(paused ? "resume" : "pause"), { key: "pause" }),
            action("New job", () => newJob(jobs), { class: "primary" })));
}

/** @param {Api.Status} status */
const notices = ({ paused, pauses, settings_error: broken }) => [
    broken && notice("stuck", { reason: broken, command: "" }),
    paused && notice("retrying", { reason: "Paused: running attempts go on, and no new one starts.", command: "" }),
    pauses.map((pause) => notice("retrying", pause)),
];

/** @type {(title: string, count: number, ...children: Child[]) => Child} */
const group = (title, count, ...children) =>
    h("section", { key: title, "aria-label": title }, h("h2", {}, title, h("span.count", {}, count)), children);

/** @param {Api.Job[]} jobs */
const welcome = (jobs) => h("div.welcome", {},
    h("h2", {}, "Nothing on the board"),
    h("p", {}, "Describe a job here, or drop a spec into ", h("code", {}, "queue/"), "."),
    button("Describe a job", () => newJob(jobs)));

/** @returns {Page<Api.Status>} */
export function boardPage() {
    const [requests, reviews, others] = [requestList(), reviewList(), pager(10)];

    /** @param {Api.Status} status */
    function morning(status) {
        const { jobs, tasks, unused_files: files } = status;
        const waiting = needingPerson(status);
        const shown = new Set(waiting.map((card) => ("job" in card ? card.job : card.id)));
        const atWork = jobs.filter((job) => !isFinished(job) && !shown.has(job.id));
        return h("div.halves.morning", {},
            group("Needs you", waiting.length + files.length,
                requests(waiting, status) || (!files.length && empty("Nothing needs you.")),
                files.map((file) => notice("stuck", file))),
            h("div.stack", {},
                group("Ready for review", jobs.filter((job) => job.ready_for_review).length,
                    reviews(status) || empty("Nothing waits for review.")),
                atWork.length > 0 &&
                    group("At work", atWork.length, jobList(others.shown(atWork), tasks), others.rest(atWork))));
    }

    return {
        load: () => get("status"),
        title(status) {
            const count = needingPerson(status).length + status.unused_files.length;
            return count ? `(${count}) Board` : "Board";
        },
        view: (status) => [
            masthead(status),
            notices(status),
            status.jobs.length + status.unused_files.length ? morning(status) : welcome(status.jobs),
        ],
    };
}
