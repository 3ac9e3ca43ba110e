// One changed file, and what has been loaded of it: its lines, both of its versions, and their colours.

import { get, messageOf, Refusal } from "../core/api.js";
import { groupBy } from "../core/groups.js";
import { redraw } from "../core/screen.js";
import { colour } from "./colour.js";
import { readPatch } from "./patch.js";

/** @typedef {import("./patch.js").FilePatch} FilePatch */
/** @typedef {"old" | "now"} Side */

/** @type {Side[]} */
export const sides = ["old", "now"];

/** @param {string} text */
function fingerprint(text) {
    let hash = 0;
    for (let at = 0; at < text.length; at += 1) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
    return `${text.length}.${hash}`;
}

export class ChangedFile {
    /**
     * @param {string} card
     * @param {FilePatch} patch
     * @param {Api.Change | undefined} change There is none for the workspace of a running agent.
     * @param {number} turn How many of a task's earlier commits changed the same path.
     */
    constructor(card, patch, change, turn) {
        this.card = card;
        this.patch = patch;
        this.change = change;
        this.turn = turn;
        this.path = patch.path;
        this.oldPath = change?.old_path || patch.oldPath;
        this.kind = change?.kind ?? patch.kind;
        this.key = `${turn} ${patch.path}`;
        /** It differs once the file's change does. */
        this.version = fingerprint(patch.isLeftOut || patch.isBinary ? `${patch.text}${change?.to}` : patch.text);
        const lines = patch.hunks.flatMap((hunk) => hunk.lines);
        this.added = change?.added ?? lines.filter(({ kind }) => kind === "added").length;
        this.removed = change?.removed ?? lines.filter(({ kind }) => kind === "removed").length;
        this.isBinary = patch.isBinary || change?.fold === "binary";
        this.isImage = this.isBinary && Boolean(change) && /\.(png|jpe?g|gif|webp)$/i.test(patch.path);

        /** @type {{old?: Api.Content, now?: Api.Content}} */
        this.contents = {};
        /** @type {Record<Side, import("./colour.js").Piece[][]>} By line number. */
        this.colours = { old: [], now: [] };
        /** @type {Map<number, {top: number, bottom: number}>} The lines shown of the gap before each hunk. */
        this.opened = new Map();
        /** How many parts of a very long change are shown. */
        this.parts = 1;
        this.error = "";
        /** Counts the changes to all this, so that an unchanged file is not drawn again. */
        this.revision = 0;
        /** @type {Promise<void> | undefined} */
        this.loading = undefined;
    }

    touch() {
        this.revision += 1;
        redraw();
    }

    /** Loads all that the brief diff lacks, once. After a failure it may be called again. */
    load() {
        return (this.loading ??= this.loadAll().catch((error) => {
            this.error = messageOf(error);
            this.loading = undefined;
            this.touch();
        }));
    }

    async loadAll() {
        this.error = "";
        if (this.patch.isLeftOut && !this.isBinary) {
            /** @type {Api.Diff} */
            const { patch, truncated } = await get(`cards/${this.card}/diff`, { path: this.path });
            const whole = readPatch(patch).filter(({ path }) => path === this.path)[this.turn];
            if (!whole) throw new Error("This file is no longer part of the diff.");
            if (truncated) this.error = "Only the start of this file is shown. `loops diff` prints all of it.";
            this.patch = whole;
            this.touch();
        }
        await Promise.all(sides.map((side) => this.loadSide(side)));
        this.touch();
        void this.addColours();
    }

    /** @param {Side} side */
    async loadSide(side) {
        const isSubmodule = /^(index \S+|(new|deleted) file mode) 160000$/m.test(this.patch.text);
        if (!this.change || isSubmodule || this.kind === (side === "old" ? "added" : "deleted")) return;
        const [commit, path] = side === "old" ? [this.change.from, this.oldPath] : [this.change.to, this.path];
        this.contents[side] = await get(`cards/${this.card}/file`, { commit, path }).catch((error) => {
            // The card has moved on to another commit, and its new diff is about to take this one's place.
            if (!(error instanceof Refusal && error.status === 404)) throw error;
        });
    }

    /** From the whole file where it is known, since a hunk may begin inside a comment or a string. */
    async addColours() {
        for (const side of sides) {
            const whole = this.contents[side]?.text;
            const lines = this.patch.hunks.flatMap((hunk) => hunk.lines).filter((line) => line[side]);
            const coloured = await colour(this.path, whole ?? lines.map(({ text }) => text).join("\n"));
            coloured.forEach((pieces, at) => {
                this.colours[side][whole === undefined ? lines[at][side] : at + 1] = pieces;
            });
        }
        this.touch();
    }
}

/**
 * The files of a diff. Those past the end of a patch that was cut short are loaded when they are opened.
 * @type {(card: string, diff: Api.Diff, changes: Api.Change[]) => ChangedFile[]}
 */
export function changedFiles(card, { patch, truncated, live }, changes) {
    const patches = readPatch(patch);
    if (truncated && !live) patches.pop();
    const unmatched = groupBy(live ? [] : changes, ({ path }) => path);
    /** @type {Map<string, number>} */
    const turns = new Map();
    /** @param {FilePatch} one */
    const fileOf = (one) => {
        const turn = turns.get(one.path) ?? 0;
        turns.set(one.path, turn + 1);
        return new ChangedFile(card, one, unmatched.get(one.path)?.shift(), turn);
    };
    // The one line of a folded file does not spell every name exactly.
    const files = patches.filter(({ path, hunks }) => live || hunks.length || unmatched.has(path)).map(fileOf);
    return files.concat([...unmatched.values()].flat().map(({ path, kind }) =>
        fileOf({ text: "", path, oldPath: path, kind, mode: "", isBinary: false, isLeftOut: true, hunks: [] })));
}
