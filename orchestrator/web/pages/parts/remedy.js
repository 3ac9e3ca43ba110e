// Why a card has stopped, with the control that frees it.

import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { jobLink } from "../core/routes.js";
import { action, command, steer } from "./commands.js";
import { form, submit } from "./forms.js";
import { assignButton } from "./steering.js";

/** @type {(card: Api.Card, props: object) => Child} */
const textBox = (card, props) =>
    h("textarea", { name: "text", rows: 2, "aria-label": `Reply to ${card.title}`,
        ...draft(`answer-${card.id}`), ...props });

/** @param {Api.Card} job */
const fixVerifyButton = (job) => action("Make it the goal", () => steer(job, "unblock", { fix_verify: true }),
    { title: "The job goes on, and ends once verify passes." });

/** @type {(card: Api.Card, others: Child) => Child} */
function answerForm(card, others) {
    const asks = card.hold === "question";
    const hasReader = !["fetch", "base_check", "push", "fault"].includes(card.hold);
    const placeholder = asks ? "Your answer" : "Guidance for the next try (optional)";
    return form({ key: "answer" }, ({ text }) => steer(card, "unblock", { message: text }),
        hasReader && textBox(card, { required: asks, placeholder }),
        h("div.tools", {}, submit(asks ? "Answer" : "Retry"), allowButton(card),
            card.hold === "base_check" && fixVerifyButton(card), others));
}

/** @type {(job: Api.Card, others: Child) => Child} */
function approvalForm(job, others) {
    const isPlan = job.hold === "plan_approval";
    const approve = action(isPlan ? "Approve plan" : "Approve push", () => steer(job, "approve"), { class: "primary" });
    if (!isPlan) {
        return h("div.tools", {}, approve,
            h("a.button", { href: `${jobLink(job.id)}?tab=diff` }, "See the diff"), others);
    }
    return form({ key: "plan" }, ({ text }) => steer(job, "comment", { text }),
        textBox(job, { required: true, placeholder: "What should change in the plan?" }),
        h("div.tools", {}, approve, h("button", { type: "submit" }, "Send comment"), others));
}

/**
 * The card's command says whose cap it is, and proposes a figure.
 * @type {(card: Api.Card, others: Child) => Child}
 */
function budgetForm(card, others) {
    const [, id, proposed, inTokens] = /^loops budget (\w+) ([\d.]+)( --tokens)?/.exec(card.command) ?? [];
    if (!id) return answerForm(card, others);
    return form({ key: "budget" },
        ({ total }) => steer({ id }, "budget", { [inTokens ? "tokens" : "usd"]: Number(total) }),
        h("div.tools", {},
            h("label.inline", {}, inTokens ? "Tokens" : "Dollars",
                h("input", { name: "total", type: "number", step: "any", required: true, value: proposed })),
            submit("Raise the cap"), others));
}

/** @param {Api.Why} why */
export function allowButton(why) {
    const [, host, job] = /^loops allow '?([^' ]+)'? --job (\w+)/.exec(why.command) ?? [];
    return host && action(`Allow ${host}`, () => command("allow", { host, job }),
        { title: "For this job. An allowed host can receive source code." });
}

/** @type {(card: Api.Job | Api.Task, others: Child) => Child} */
function control(card, others) {
    if ("role" in card && card.state === "triage") {
        return h("div.tools", {}, assignButton(card, { class: "primary" }), others);
    }
    if (card.hold === "plan_approval" || card.hold === "protected_paths") return approvalForm(card, others);
    return card.hold === "budget" ? budgetForm(card, others) : answerForm(card, others);
}

/**
 * @param {Api.Job | Api.Task} card One that needs a person.
 * @param {Child} title
 * @param {Child} others Further buttons.
 */
export const remedy = (card, title, others) =>
    h("article.remedy", { key: card.id }, title, h("p.reason", {}, card.reason), control(card, others));
