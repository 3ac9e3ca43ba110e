// How states read. A tone is one colour with one shape, the same on every page.

import { words } from "./format.js";

/** @typedef {{tone: "running" | "waiting" | "retrying" | "stuck" | "done" | "dropped", label: string}} Standing */

/** @type {Record<string, Standing["tone"] | undefined>} */
const tones = {
    running: "running",
    crashed: "retrying",
    blocked: "stuck",
    gave_up: "stuck",
    done: "done",
    cancelled: "dropped",
    skipped: "dropped",
};

/** @param {Api.Card} card */
export const isFinished = ({ state }) => ["done", "cancelled", "skipped"].includes(state);

/**
 * Apart from what its tasks need.
 * @param {Api.Job} job
 */
export const jobNeedsPerson = (job) => job.state === "blocked" && job.hold !== "tasks";

/**
 * The first of these actions that fits the card now, if any does.
 * @type {(card: {actions: Api.Action[]}, ...names: string[]) => Api.Action | undefined}
 */
export const offered = ({ actions }, ...names) => actions.find(({ name }) => names.includes(name));

/** @type {(task: Api.Task) => Standing} */
export function taskStanding({ state, phase, hold }) {
    if (state === "triage") return { tone: "stuck", label: "needs a role" };
    if (hold === "question" && state === "blocked") return { tone: "stuck", label: "question" };
    const inLaterPhase = state === "running" && !["none", "agent"].includes(phase);
    return { tone: tones[state] ?? "waiting", label: words(inLaterPhase ? phase : state) };
}

/** @type {(job: Api.Job, tasks?: Api.Task[]) => Standing} */
export function jobStanding({ state, phase, hold, reason }, tasks = []) {
    const approval = { plan_approval: "plan to approve", protected_paths: "push to approve" }[hold];
    if (approval && state === "blocked") return { tone: "stuck", label: approval };
    if (state !== "triage" && state !== "running") return { tone: tones[state] ?? "waiting", label: state };
    const isIdle = !tasks.every(isFinished) && !tasks.some((task) => task.state === "running");
    if (phase === "working" ? isIdle : reason) return { tone: "waiting", label: "waiting" };
    return { tone: "running", label: phase === "working" ? "running" : words(phase) };
}

/** @type {(job: Api.Job) => Standing} */
export function gradeStanding({ evidence, evidence_label: label }) {
    if (evidence === "checks_changed") return { tone: "retrying", label };
    return { tone: evidence === "none" ? "waiting" : "done", label };
}

/**
 * A job that is held for its plan or its push has that approved first.
 * @param {Api.Job} job
 */
export const mayApproveChecks = (job) =>
    Boolean(offered(job, "approve")) && !["plan_approval", "protected_paths"].includes(job.hold);

/** @type {(attempt: Api.Attempt) => Standing} */
export function attemptStanding({ kind, state, outcome }) {
    if (outcome === "none") return { tone: "running", label: state === "starting" ? state : "running" };
    if (outcome === "done") return { tone: "done", label: ["agent", "probe"].includes(kind) ? "done" : "passed" };
    /** @type {Record<string, Standing["tone"] | undefined>} */
    const others = { no_change: "done", delegated: "done", failed: "stuck", blocked: "stuck", cancelled: "dropped" };
    return { tone: others[outcome] ?? "retrying", label: words(outcome) };
}
