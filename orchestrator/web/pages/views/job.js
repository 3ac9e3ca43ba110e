import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { dollars, shortened } from "../core/format.js";
import { jobLink, taskLink } from "../core/routes.js";
import { jobNeedsPerson, jobStanding, mayApproveChecks, offered } from "../core/states.js";
import { diffTab } from "../diff/view.js";
import { approveButton, reviewLink } from "../parts/approval.js";
import { attemptList } from "../parts/attempts.js";
import { empty, meta, notice, section, switcher, when } from "../parts/basics.js";
import { cardHead, remarks } from "../parts/card_head.js";
import { commentForm, conversation, listed } from "../parts/conversation.js";
import { evidence } from "../parts/evidence.js";
import { leftOutText } from "../parts/job_lists.js";
import { markdown } from "../parts/markdown.js";
import { progress } from "../parts/progress.js";
import { remedy } from "../parts/remedy.js";
import { requestList } from "../parts/requests.js";
import { archiveSwitch, editButton, jobCommands } from "../parts/steering.js";
import { dependencyGraph, taskTree } from "../parts/task_tree.js";
import { timeline } from "../parts/timeline.js";

/**
 * @typedef {object} Data
 * @property {Api.JobDetail} job
 * @property {Api.Attempts} runs
 * @property {Api.TaskDetail[]} plan While it waits for approval.
 * @property {{markdown: string} | false} summary
 * @property {import("../diff/view.js").Changes | false} changes
 */

const longestPlan = 50;

/** @param {Api.JobDetail} job */
const head = (job) => cardHead(job, {
    trail: [],
    standing: jobStanding(job, job.tasks),
    facts: [
        progress(job.tasks),
        `${dollars(job.cost_usd)}${job.cap.usd === null ? "" : ` of ${dollars(job.cap.usd)}`}`,
        shortened(leftOutText(job), 80),
        shortened(job.pull_request_text, 120),
        job.repo && h("span", { title: job.repo }, shortened(job.repo, 60)),
        job.branch && h("code", {}, job.branch),
        ...job.after.map((id) => h("a", { href: jobLink(id) }, `after ${id}`)),
        when(job.created_at),
        job.time.text,
    ],
    commands: jobCommands(job),
});

/** @param {Api.TaskDetail[]} plan */
const planView = (plan) => section("The plan", h("ol.conversation", {}, plan.map((task) =>
    h("li.message", { key: task.id },
        h("div.line", {}, h("a", { href: taskLink(task.id) }, h("strong", {}, task.title)), editButton(task)),
        meta(task.role, task.priority), markdown(task.body),
        listed("Acceptance criteria", task.acceptance_criteria)))));

/**
 * The page draws its own graph, and has the title already.
 * @param {string} text
 */
const summaryView = (text) =>
    h("div.paper", {}, markdown(text.replace(/^```mermaid\n.*?^```$/gms, "").replace(/^# .*/, "")));

/** @type {(id: string) => Page<Data>} */
export function jobPage(id) {
    const tabs = switcher("tab",
        { tasks: "Tasks", summary: "Summary", diff: "Diff", conversation: "Conversation", checks: "Checks" });
    const [lastChecks, otherChecks] = [attemptList(), attemptList(false)];
    const requests = requestList();
    const diff = diffTab(id);

    async function load() {
        const [job, runs, summary, changes] = await Promise.all([
            get(`cards/${id}`),
            get("attempts", { card: id }),
            tabs.chosen() === "summary" && get(`cards/${id}/summary`),
            tabs.chosen() === "diff" && diff.load(),
        ]);
        if (!job.tasks) throw new Error(`${id} is a task, not a job.`);
        /** @type {Api.Task[]} */
        const planned = job.hold === "plan_approval" ? job.tasks.filter(({ state = "" }) => state !== "cancelled") : [];
        const plan = await Promise.all(planned.slice(0, longestPlan).map((task) => get(`cards/${task.id}`)));
        return { job, runs, plan, summary, changes };
    }

    /** @param {Data} data */
    function panel({ job, runs, plan, summary, changes }) {
        switch (tabs.chosen()) {
        case "summary": return summary && summaryView(summary.markdown);
        case "diff": return changes && diff.view(changes, job, { tools: approveButton(job) || archiveSwitch(job) });
        case "checks": {
            const checks = runs.attempts.filter(({ kind }) => kind !== "agent");
            const last = checks.filter(({ commit }) => commit === job.tip);
            const others = checks.filter((run) => !run.task && !last.includes(run));
            return [
                section(`On the last commit, ${job.tip.slice(0, 7)}`, lastChecks(last, "No check has run on it.")),
                others.length > 0 && section("Other checks of the job", otherChecks(others, "")),
            ];
        }
        case "conversation":
            return h("div.narrow", {}, conversation(job), job.state !== "cancelled" && commentForm(job,
                job.state === "done" ? "What should change? It becomes a new task." : "Guidance for all of its tasks",
                Boolean(offered(job, "reopen"))));
        default:
            return [
                job.tasks.length ? dependencyGraph(job.tasks) : empty("It has no tasks yet."),
                plan.length ? planView(plan) : section("Timeline", timeline(runs)),
                job.tasks.length > plan.length && section("All tasks", taskTree(job.tasks)),
            ];
        }
    }

    /** @param {Data} data */
    function view(data) {
        const { job } = data;
        const tab = tabs.chosen();
        const stuck = job.tasks.filter((task) => task.needs_person);
        return [
            head(job),
            tabs.view(),
            jobNeedsPerson(job) ? remedy(job) : job.reason && !stuck.length && notice("waiting", job),
            requests(stuck, { jobs: [], tasks: job.tasks }),
            evidence(job, tab === "checks" || (tab === "diff" && mayApproveChecks(job)),
                tab !== "diff" && !jobNeedsPerson(job) && reviewLink(job)),
            remarks(job),
            h("div.stack", { key: tab }, panel(data)),
        ];
    }

    return { load, view, title: ({ job }) => job.title };
}
