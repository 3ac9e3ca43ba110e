// Why a card has stopped, with the control that frees it.

import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { shortened } from "../core/format.js";
import { currentRoute, jobLink } from "../core/routes.js";
import { offered } from "../core/states.js";
import { needsApproval, reviewLink } from "./approval.js";
import { action, perform, steer } from "./commands.js";
import { form, submit } from "./forms.js";
import { markdown, withoutMarkup } from "./markdown.js";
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

/**
 * A plan is approved only on the page that shows it.
 * @param {Api.Card} job
 */
function planForm(job) {
    if (currentRoute().name !== "job") {
        return h("div.tools", {}, h("a.button.primary", { href: jobLink(job.id) }, "Read the plan"));
    }
    return form({ key: "plan" }, ({ text }) => steer(job, "comment", { text }),
        textBox(job, { required: true, placeholder: "What should change in the plan?" }),
        h("div.tools", {}, action("Approve plan", () => steer(job, "approve"), { class: "primary" }),
            h("button", { type: "submit" }, "Send comment")));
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
export function remedyControl(card, others) {
    const [first] = card.actions;
    if ("role" in card && first.name === "assign") {
        return h("div.tools", {}, assignButton(card, { class: "primary" }), others);
    }
    if (card.hold === "plan_approval") return planForm(card);
    const isByTheDiff = currentRoute().name === "job" && currentRoute().query.get("tab") === "diff";
    const review = "repo" in card && needsApproval(card) && !isByTheDiff && reviewLink(card);
    if (first.name === "approve") return h("div.tools", {}, review, others);
    return first.operation === "budget" ? budgetForm(first, [review, others]) : answerForm(card, [review, others]);
}

/**
 * A question is an agent's Markdown. Any other reason may quote output or file names, which stay as they are.
 * @param {Api.Card} card
 */
export const reasonOf = ({ hold, reason }) =>
    hold === "question" ? h("div.question", {}, markdown(reason)) : h("p.reason", {}, reason);

/** @type {(card: Api.Card, selector?: string) => Child} */
export function reasonLine({ hold, reason }, selector = "span.of") {
    const text = shortened(hold === "question" ? withoutMarkup(reason) : reason, 240);
    return h(selector, { title: text }, text);
}

/** @param {Api.Job | Api.Task} card One that needs a person, on its own page. */
export const remedy = (card) =>
    h("article.remedy", { key: card.id }, h("div.content", {}, reasonOf(card), remedyControl(card, null)));
