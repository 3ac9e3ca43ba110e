// A person's review of a card's diff: the files seen and the comments on lines.
// The browser keeps it from the first key that is typed until it is sent.

import { h } from "../core/dom.js";
import { draft } from "../core/drafts.js";
import { counted } from "../core/format.js";
import { redraw } from "../core/screen.js";
import { isFinished, offered } from "../core/states.js";
import { button } from "../parts/basics.js";
import { steer } from "../parts/commands.js";
import { openDialog } from "../parts/dialog.js";
import { field, form, submit } from "../parts/forms.js";
import { markdown } from "../parts/markdown.js";
import { languageOf } from "./colour.js";

/** @typedef {import("./file.js").ChangedFile} ChangedFile */
/** @typedef {import("./patch.js").Line} Line */
/** @typedef {{path: string, line: number, isRemoved: boolean, code: string, text: string}} Comment */
/** @typedef {{seen: Record<string, string>, comments: Record<string, Comment>}} Kept */

const longestQuote = 500;

/**
 * A comment stays with its line only while that line is unchanged. After that, the review still holds it.
 * @type {(file: ChangedFile, line: Line) => string}
 */
const placeOf = ({ key }, { old, now, text }) => JSON.stringify([key, now || -old, text.slice(0, longestQuote)]);

/**
 * More backticks than `text` has in a row, so that it cannot end its own quotation.
 * @type {(text: string, least: number) => string}
 */
const fenceFor = (text, least) => "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((r) => r.length + 1)));

/** @param {Comment} comment */
function commentText({ path, line, isRemoved, code, text }) {
    const name = /\p{Cc}|^`|`$/u.test(path) ? JSON.stringify(path) : path;
    const [tick, fence] = [fenceFor(name, 1), fenceFor(code, 3)];
    const place = `${tick}${name}${tick}, ${isRemoved ? "removed line" : "line"} ${line}:`;
    return `${place}\n\n${fence}${languageOf(path)}\n${code}\n${fence}\n\n${text.trim()}`;
}

export class Review {
    /** @param {string} card */
    constructor(card) {
        this.slot = `loops.review.${card}`;
        /** @type {Kept} */
        this.kept = { seen: {}, comments: {} };
        /** @type {Map<string, string>} The comments that are being written, each with the text that it had. */
        this.editing = new Map();
        /** Whether there is anyone to send comments to. */
        this.isOpen = true;
    }

    /** Another tab may have added to it. */
    read() {
        this.kept = JSON.parse(localStorage.getItem(this.slot) ?? '{"seen": {}, "comments": {}}');
    }

    /** @param {(kept: Kept) => unknown} edit */
    change(edit) {
        this.read();
        edit(this.kept);
        localStorage.setItem(this.slot, JSON.stringify(this.kept));
    }

    /** @param {ChangedFile} file */
    hasSeen(file) {
        return this.kept.seen[file.key] === file.version;
    }

    /** @type {(file: ChangedFile, isSeen: boolean) => void} */
    see(file, isSeen) {
        this.change(({ seen }) => (seen[file.key] = isSeen ? file.version : ""));
    }

    /** @param {string} [path] */
    comments(path) {
        return Object.values(this.kept.comments).filter((comment) => (path ?? comment.path) === comment.path);
    }

    /**
     * An empty text removes the comment.
     * @type {(file: ChangedFile, line: Line, text: string) => void}
     */
    write(file, line, text) {
        const comment = { path: file.path, line: line.now || line.old, isRemoved: !line.now,
                          code: line.text.slice(0, longestQuote).replace(/\r$/, ""), text };
        this.change(({ comments }) => {
            if (text.trim()) comments[placeOf(file, line)] = comment;
            else delete comments[placeOf(file, line)];
        });
    }

    /** @type {(file: ChangedFile, line: Line) => void} */
    begin(file, line) {
        const place = placeOf(file, line);
        if (!this.editing.has(place)) this.editing.set(place, this.kept.comments[place]?.text ?? "");
        file.touch();
        document.getElementById(`comment ${place}`)?.focus();
    }

    /** @type {(file: ChangedFile, line: Line) => Child} */
    commentOn(file, line) {
        const place = placeOf(file, line);
        const text = this.kept.comments[place]?.text ?? "";
        /** @param {string} final */
        const end = async (final) => {
            this.write(file, line, final);
            this.editing.delete(place);
            file.touch();
        };
        if (!this.editing.has(place)) {
            return text && h("div.comment", { key: place },
                h("div.line", {}, h("span", {}, h("strong", {}, "You"), " · not sent yet"),
                    h("div.tools", {}, button("Edit", () => this.begin(file, line)), button("Delete", () => end("")))),
                markdown(text));
        }
        /** @param {{target: HTMLTextAreaElement}} event */
        const oninput = ({ target }) => this.write(file, line, target.value);
        return form({ key: place, class: "comment" }, (values) => end(values.text),
            h("textarea", { id: `comment ${place}`, name: "text", rows: 3, required: true, value: text, oninput,
                placeholder: "What should change here?", "aria-label": "Comment on this line" }),
            h("div.tools", {}, submit("Add to review"), button("Cancel", () => end(this.editing.get(place) ?? ""))));
    }

    /**
     * A task that is still at work reads the review itself. Otherwise it goes to the job.
     * @type {(job: Api.Job, task?: Api.Task) => void}
     */
    finish(job, task) {
        this.read();
        const reader = task && !isFinished(task) ? task : job;
        const reopen = reader === job && Boolean(offered(job, "reopen"));
        const sent = Object.entries(this.kept.comments)
            .sort(([, a], [, b]) => a.path.localeCompare(b.path) || a.line - b.line);
        /** @param {string} place */
        const drop = (place) => {
            this.change(({ comments }) => delete comments[place]);
            this.editing.delete(place);
        };
        const fields = [
            field("What should change?",
                h("textarea", { name: "text", rows: 3, required: !sent.length, ...draft(`review-${reader.id}`) }),
                sent.length ? `optional, and goes before your ${counted(sent.length, "line comment")}` : ""),
            sent.map(([place, comment]) => h("div.message", {}, markdown(commentText(comment)),
                button("Delete", () => {
                    drop(place);
                    redraw();
                    this.finish(job, task);
                }, { class: "more" }))),
            h("p.hint", {}, reopen ? "The job reopens, and one new task works through the whole review."
                : "The work has not ended, so the review goes to its agents as guidance."),
        ];
        openDialog("Send your review", fields, submit(reopen ? "Send and reopen" : "Send"), async (values) => {
            const parts = [values.text.trim(), ...sent.map(([, comment]) => commentText(comment))];
            await steer(reader, "comment", { text: parts.filter(Boolean).join("\n\n---\n\n"), reopen });
            for (const [place] of sent) drop(place);
            redraw();
        });
    }
}
