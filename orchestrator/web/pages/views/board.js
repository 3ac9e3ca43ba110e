// First what needs a person, then the tasks and their jobs.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { dollars } from "../core/format.js";
import { choose, jobLink, queried, taskLink } from "../core/routes.js";
import { redraw, refresh } from "../core/screen.js";
import { jobNeedsPerson, jobStanding, taskStanding } from "../core/states.js";
import { badge, button, empty, meta, meter, notice, pager, section, since } from "../parts/basics.js";
import { action, command } from "../parts/commands.js";
import { select } from "../parts/forms.js";
import { jobList, reviewList } from "../parts/job_lists.js";
import { kanban } from "../parts/kanban.js";
import { newJob } from "../parts/new_job.js";
import { remedy } from "../parts/remedy.js";
import { skipButton } from "../parts/steering.js";

/**
 * The longest wait first, so a newcomer moves nothing that is being answered.
 * @param {Api.Status} status
 */
const needingPerson = ({ jobs, tasks }) =>
    [...jobs.filter(jobNeedsPerson), ...tasks.filter((task) => task.needs_person)]
        .sort((a, b) => Date.parse(a.changed_at) - Date.parse(b.changed_at));

/** @param {Api.Status} status */
const titlesOf = ({ jobs }) => new Map(jobs.map(({ id, title }) => [id, title]));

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

/** @type {(card: Api.Job | Api.Task, jobTitles: Map<string, string>) => Child} */
function request(card, jobTitles) {
    const isTask = "job" in card;
    const href = isTask ? taskLink(card.id) : jobLink(card.id);
    const title = h("header", {},
        h("span.line", {}, badge(isTask ? taskStanding(card) : jobStanding(card)), since(card.changed_at)),
        h("h3", {}, h("a", { href }, card.title)),
        isTask ? meta(card.role, jobTitles.get(card.job)) : meta("job", card.repo));
    const reading = { plan_approval: "Read the plan", checks: "Review the checks" }[card.hold];
    return remedy(card, title, isTask ? skipButton(card) : reading && h("a.button", { href }, reading));
}

/** @type {(name: string, after?: () => void) => object} */
const filter = (name, after = redraw) => ({
    value: queried(name),
    /** @param {{target: HTMLInputElement}} event */
    oninput({ target }) {
        choose({ [name]: target.value });
        after();
    },
});

/** @param {Api.Status} status */
function filters({ jobs, tasks }) {
    const roles = [...new Set([queried("role"), ...tasks.map(({ role }) => role)])].filter(Boolean).sort();
    return h("div.filters", { role: "search" },
        h("input", { id: "search", type: "search", placeholder: "Search the board",
            "aria-label": "Search", ...filter("q") }),
        select({ "aria-label": "Job", ...filter("job") },
            [["", "All jobs"], ...jobs.map(({ id, title }) => [id, title])]),
        select({ "aria-label": "Role", ...filter("role") }, [["", "All roles"], ...roles.map((role) => [role])]),
        select({ "aria-label": "History", ...filter("all", refresh) }, [["", "Recent"], ["true", "All time"]]));
}

/** @type {(status: Api.Status, jobTitles: Map<string, string>) => {jobs: Api.Job[], tasks: Api.Task[]}} */
function filtered(status, jobTitles) {
    const [job, role] = [queried("job"), queried("role")];
    const terms = queried("q").toLowerCase().split(/\s+/);
    /** @type {(card: Api.Card, ...more: unknown[]) => boolean} */
    const matches = ({ id, title, state, reason }, ...more) => {
        const text = [id, title, state, reason, ...more].join(" ").toLowerCase();
        return terms.every((term) => text.includes(term));
    };
    const tasks = status.tasks.filter((task) =>
        (!job || task.job === job) && (!role || task.role === role) &&
            matches(task, task.role, jobTitles.get(task.job)));
    const holding = new Set(tasks.map((task) => task.job));
    const jobs = status.jobs.filter((one) =>
        holding.has(one.id) || (!role && (!job || one.id === job) && matches(one, one.name, one.repo)));
    return { jobs, tasks };
}

/** @param {Api.Job[]} jobs */
const welcome = (jobs) => h("div.welcome", {},
    h("h2", {}, "Nothing on the board"),
    h("p", {}, "Describe a job here, or drop a spec into ", h("code", {}, "queue/"), "."),
    button("Describe a job", () => newJob(jobs)));

/** @returns {Page<Api.Status>} */
export function boardPage() {
    const columns = kanban();
    const [requests, reviews, others] = [pager(6), pager(3), pager(15)];

    /** @param {Api.Status} status */
    function needsYou(status) {
        const waiting = needingPerson(status);
        const jobTitles = titlesOf(status);
        return waiting.length + status.unused_files.length > 0 && section("Needs you",
            status.unused_files.map((file) => notice("stuck", file)),
            h("div.requests", {}, requests.shown(waiting).map((card) => request(card, jobTitles))),
            requests.rest(waiting));
    }

    /** @param {Api.Status} status */
    function work(status) {
        const jobTitles = titlesOf(status);
        const { jobs, tasks } = filtered(status, jobTitles);
        const finished = status.jobs.filter((job) => job.ready_for_review);
        return [
            finished.length > 0 &&
                section("Ready for review", reviewList(reviews.shown(finished)), reviews.rest(finished)),
            h("section", {}, h("div.heading", {}, h("h2", {}, "Tasks"), filters(status)),
                jobs.length ? columns(tasks, jobTitles) : empty("Nothing matches.")),
            jobs.length > 0 && section("Jobs", jobList(others.shown(jobs), status.tasks), others.rest(jobs)),
        ];
    }

    return {
        load: () => get("status", { all: queried("all") }),
        title(status) {
            const count = needingPerson(status).length + status.unused_files.length;
            return count ? `(${count}) Board` : "Board";
        },
        view: (status) => [
            masthead(status),
            notices(status),
            needsYou(status),
            status.jobs.length ? work(status) : welcome(status.jobs),
        ],
    };
}
