// Why a card has stopped, with the control that frees it.

import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { jobLink } from "../core/routes.js";
import { offered } from "../core/states.js";
import { action, perform, steer } from "./commands.js";
import { form, submit } from "./forms.js";
import { assignButton } from "./steering.js";

/** @type {(card: Api.Card, props: object) => Child} */
const textBox = (card, props) =>
    h("textarea", { name: "text", rows: 2, "aria-label": `Reply to ${card.title}`,
        ...draft(`answer-${card.id}`), ...props });

/** @param {Api.Card} job */
function fixVerifyButton(job) {
    const fix = offered(job, "fix_verify");
    return fix && action("Make it the goal", () => perform(fix),
        { title: "The job goes on, and ends once verify passes." });
}

/** @type {(card: Api.Card, others: Child) => Child} */
function answerForm(card, others) {
    const asks = card.hold === "question";
    const hasReader = !["fetch", "base_check", "push", "fault"].includes(card.hold);
    const placeholder = asks ? "Your answer" : "Guidance for the next try (optional)";
    return form({ key: "answer" }, ({ text }) => steer(card, "unblock", { message: text }),
        hasReader && textBox(card, { required: asks, placeholder }),
        h("div.tools", {}, submit(asks ? "Answer" : "Retry"), allowButton(card), fixVerifyButton(card), others));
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
 * The remedy says whose cap it is, and proposes a figure.
 * @type {(raise: Api.Action, others: Child) => Child}
 */
function budgetForm(raise, others) {
    const inTokens = raise.name === "token_budget";
    const proposed = raise.arguments.tokens ?? raise.arguments.usd;
    return form({ key: "budget" }, ({ total }) => perform(raise, { [inTokens ? "tokens" : "usd"]: Number(total) }),
        h("div.tools", {},
            h("label.inline", {}, inTokens ? "Tokens" : "Dollars",
                h("input", { name: "total", type: "number", step: "any", required: true, value: proposed })),
            submit("Raise the cap"), others));
}

/** @param {{actions: Api.Action[]}} why */
export function allowButton(why) {
    const allow = offered(why, "allow");
    return allow && action(`Allow ${allow.arguments.host}`, () => perform(allow),
        { title: "For this job. An allowed host can receive source code." });
}

/** @type {(card: Api.Job | Api.Task, others: Child) => Child} */
function control(card, others) {
    const [first] = card.actions;
    if ("role" in card && first.name === "assign") {
        return h("div.tools", {}, assignButton(card, { class: "primary" }), others);
    }
    if (first.name === "approve") return approvalForm(card, others);
    return first.operation === "budget" ? budgetForm(first, others) : answerForm(card, others);
}

/**
 * @param {Api.Job | Api.Task} card One that needs a person.
 * @param {Child} title
 * @param {Child} others Further buttons.
 */
export const remedy = (card, title, others) =>
    h("article.remedy", { key: card.id }, title, h("p.reason", {}, card.reason), control(card, others));
