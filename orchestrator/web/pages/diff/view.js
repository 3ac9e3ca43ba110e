// The review screen: a bar of tools, the list of files, and the files.

import { get } from "../core/api.js";
import { h, render } from "../core/dom.js";
import { counted, figure } from "../core/format.js";
import { focusStop } from "../core/keys.js";
import { redraw } from "../core/screen.js";
import { badge, button, empty, isNarrow, notice, sizeOf, tally } from "../parts/basics.js";
import { visibly } from "./code.js";
import { changedFiles, sides } from "./file.js";
import { linesView } from "./lines.js";
import { Review } from "./review.js";

/** @typedef {import("./file.js").ChangedFile} ChangedFile */
/** @typedef {{diff: Api.Diff, files: ChangedFile[]}} Changes */

// Past this many changed lines in all, a file is drawn only once it is opened.
const linesShown = 2500;
const layoutSlot = "loops.layout";

/** @type {Record<string, string | undefined>} */
const modes = { 100644: "not executable", 100755: "executable", 120000: "symbolic link", 160000: "submodule" };

/** @type {WeakMap<Element, ChangedFile>} */
const shownIn = new WeakMap();

// A file's versions are loaded as it nears the screen.
const nearing = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
        if (isIntersecting) shownIn.get(target)?.load();
        if (isIntersecting || !target.isConnected) nearing.unobserve(target);
    }
}, { rootMargin: "100%" });

const isSplit = () => localStorage.getItem(layoutSlot) === "Split" && !isNarrow();

const layoutSwitch = () => h("div.switcher.layout", { role: "group", "aria-label": "Layout" },
    ["Unified", "Split"].map((layout) => button(layout, () => {
        localStorage.setItem(layoutSlot, layout);
        redraw();
    }, { "aria-pressed": `${isSplit() === (layout === "Split")}` })));

/** @param {ChangedFile} file */
const elementId = ({ key }) => `file ${key}`;

/** @param {ChangedFile} file */
const tags = ({ kind, change, patch, isBinary, isImage }) => [
    kind !== "modified" && kind,
    modes[patch.mode],
    isBinary ? !isImage && "binary" : change && change.fold !== "none" && change.fold,
].map((tag) => tag && h("span.tag", {}, tag));

/** @param {ChangedFile} file */
const images = ({ contents, path }) => h("div.images", {}, sides.map((side) => {
    const { media_type: type, base64, size } = contents[side] ?? {};
    const label = side === "old" ? "Before" : "After";
    return size !== undefined && h("figure", {}, h("figcaption", {}, `${label}, ${figure(size)} bytes`),
        base64 ? h("img", { src: `data:${type};base64,${base64}`, alt: `${label}: ${path}` }) : "It cannot be shown.");
}));

/** @type {(file: ChangedFile, review: Review) => Child} */
function body(file, review) {
    /** @param {HTMLElement} element */
    const draw = (element) => {
        if (shownIn.get(element) !== file) nearing.observe(element);
        shownIn.set(element, file);
        const { hunks, isLeftOut } = file.patch;
        // One side of an added or a deleted file would be empty.
        const hasTwoSides = isSplit() && file.kind !== "added" && file.kind !== "deleted";
        render(element,
            file.error && notice("stuck", { reason: file.error, command: "" }),
            file.isImage ? images(file) : hunks.length ? linesView(file, hasTwoSides, review)
                : !file.error && h("p.hint", {}, isLeftOut ? "Loading…" : "No line has changed."));
    };
    const stamp = JSON.stringify([file.version, file.revision, isSplit(), review.isOpen, review.comments(file.path)]);
    return h("div.body", { stamp, draw });
}

/** Gives the two halves of a card's Diff tab, which remember what has been loaded and opened. */
export function diffTab(/** @type {string} */ card) {
    const review = new Review(card);
    /** @type {Map<string, ChangedFile>} */
    let known = new Map();
    /** @type {Map<string, boolean>} The files that the person has opened or closed, by key and version. */
    const toggled = new Map();
    /** @param {ChangedFile} file */
    const identity = ({ key, version }) => `${version} ${key}`;

    /** @returns {Promise<Changes>} */
    async function load() {
        const [diff, changes] =
            await Promise.all([get(`cards/${card}/diff`, { brief: "true" }), get(`cards/${card}/changes`)]);
        /** @param {ChangedFile} file */
        const source = (file) => `${file.change?.from} ${file.change?.to} ${identity(file)}`;
        const files = changedFiles(card, diff, changes.files).map((file) => known.get(source(file)) ?? file);
        known = new Map(files.map((file) => [source(file), file]));
        return { diff, files };
    }

    /** @type {(file: ChangedFile, opensByItself: boolean) => Child} */
    function fileView(file, opensByItself) {
        const isSeen = review.hasSeen(file);
        const hasBody = file.isImage || !file.isBinary;
        const isOpen = hasBody && (toggled.get(identity(file)) ?? (opensByItself && !isSeen));
        /** @param {boolean} opens */
        const toggle = (opens) => {
            toggled.set(identity(file), opens);
            redraw();
            // A file that is closed from its sticky header would otherwise leave the screen far below it.
            if (!opens) document.getElementById(elementId(file))?.scrollIntoView({ block: "nearest" });
        };
        const onchange = () => {
            review.see(file, !isSeen);
            toggle(isSeen);
        };
        const name = [file.kind === "renamed" && [visibly(file.oldPath), " → "], visibly(file.path)];
        return h("article.file", { id: elementId(file), "data-stop": "start" },
            h("header", {},
                h("button.name", { type: "button", "aria-expanded": hasBody && `${isOpen}`,
                    onclick: () => toggle(!isOpen) }, h("code", {}, name)),
                tags(file), !file.isBinary && tally(file),
                h("label.seen", {}, h("input", { type: "checkbox", onchange, stamp: isSeen,
                    draw: (/** @type {HTMLInputElement} */ box) => (box.checked = isSeen) }), "Seen")),
            isOpen && body(file, review));
    }

    /** @param {ChangedFile} file */
    function listItem(file) {
        const onclick = () => {
            toggled.set(identity(file), true);
            redraw();
            const element = /** @type {HTMLElement} */ (document.getElementById(elementId(file)));
            focusStop(element);
            element.scrollIntoView();
        };
        const cut = file.path.lastIndexOf("/") + 1;
        const count = review.comments(file.path).length;
        return h("button", { key: file.key, type: "button", title: file.path, onclick, "data-kind": file.kind,
            class: review.hasSeen(file) && "ticked" },
        h("span.of", {}, h("strong", {}, visibly(file.path.slice(cut))), " ", visibly(file.path.slice(0, cut))),
        count > 0 && h("span.tag", { title: counted(count, "comment") }, count), !file.isBinary && tally(file));
    }

    /** @type {(changes: Changes, job: Api.Job, more: {task?: Api.Task, tools?: Child}) => Child} */
    function view({ diff, files }, job, { task, tools }) {
        review.read();
        review.isOpen = job.state !== "cancelled";
        const count = review.comments().length;
        if (!files.length && !count && !tools) return empty("No changes yet.");
        const sum = (/** @type {"added" | "removed"} */ kind) => files.reduce((n, file) => n + file[kind], 0);
        let lines = 0;
        /** @param {ChangedFile} file */
        const opensByItself = (file) => {
            // The file that a push is held for must not be folded, whatever its kind or its place in the list.
            if (file.change?.holds_push || file.isImage || review.comments(file.path).length) return true;
            const size = file.added + file.removed;
            return !file.patch.isLeftOut && lines + size <= linesShown && (lines += size) >= 0;
        };
        return h("div.diff", {},
            h("div.bar", {},
                h("span.meta", {}, diff.live && badge({ tone: "running", label: "live" }),
                    sizeOf({ files: files.length, added: sum("added"), removed: sum("removed") }),
                    h("span", {}, `${files.filter((file) => review.hasSeen(file)).length} seen`)),
                h("div.tools", {}, layoutSwitch(),
                    review.isOpen && button(count ? `Send review (${count})` : "Send review",
                        () => review.finish(job, task), { key: "review", class: count > 0 && "primary" }),
                    tools)),
            diff.truncated && diff.live &&
                notice("retrying", { reason: "Only the start of this diff is shown.", command: `loops diff ${card}` }),
            h("details.file-list", { open: !isNarrow() }, h("summary", {}, "Files"), files.map(listItem)),
            h("div.files", {}, files.map((file) => fileView(file, opensByItself(file)))));
    }

    return { load, view };
}
