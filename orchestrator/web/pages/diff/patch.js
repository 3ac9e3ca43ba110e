// Reads a patch in git's format.

/**
 * @typedef {object} Line
 * @property {"same" | "added" | "removed"} kind
 * @property {string} text
 * @property {number} old Its number before the change, or 0 if it was added.
 * @property {number} now Its number after the change, or 0 if it was removed.
 * @property {boolean} [lacksEnd] No line end follows it.
 *
 * @typedef {{old: number, now: number, heading: string, lines: Line[]}} Hunk Its numbers are its first line's.
 *
 * @typedef {object} FilePatch
 * @property {string} text
 * @property {string} path
 * @property {string} oldPath
 * @property {Api.Change["kind"]} kind
 * @property {string} mode Its new mode, unless it was and is an ordinary file.
 * @property {boolean} isBinary
 * @property {boolean} isLeftOut Its lines must be asked for.
 * @property {Hunk[]} hunks
 */

/** @type {Record<string, string | undefined>} */
const escapes = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/**
 * Git quotes an unusual name as C does, with its bytes in octal.
 * @param {string} name
 */
function unquoted(name) {
    if (!name.startsWith('"')) return name;
    const bytes = [...name.slice(1, -1).matchAll(/\\([0-7]{3})|\\(.)|[^\\]+/gs)].flatMap(([text, octal, letter]) =>
        octal ? parseInt(octal, 8) : [...new TextEncoder().encode(letter ? escapes[letter] ?? letter : text)]);
    return new TextDecoder().decode(new Uint8Array(bytes));
}

/**
 * A name may itself hold " b/", so two equal names are tried first.
 * @param {string} names What follows "diff --git ".
 */
function pathsIn(names) {
    const pair = /^(a\/(.*)) (b\/\2)$/s.exec(names) ?? /^("(\\.|[^"\\])*"|.*) ("b\/.*"|b\/.*)$/s.exec(names);
    return pair ? [pair[1], pair[3]].map((name) => unquoted(name).slice(2)) : [names, names];
}

/** @type {(file: FilePatch, line: string) => void} */
function readHeader(file, line) {
    const [, name, value = ""] =
        /^(rename from|rename to|new file mode|deleted file mode|new mode) (.*)/s.exec(line) ?? [];
    if (name === "rename from") file.oldPath = unquoted(value);
    if (name === "rename to") Object.assign(file, { path: unquoted(value), kind: "renamed" });
    if (name === "new file mode") Object.assign(file, { kind: "added", mode: value === "100644" ? "" : value });
    if (name === "deleted file mode") file.kind = "deleted";
    if (name === "new mode") file.mode = value;
    if (/^(Binary files |GIT binary patch)/.test(line)) file.isBinary = true;
    if (line.startsWith("Folded:")) file.isLeftOut = true;
}

/** @param {string} text */
function readFile(text) {
    const [first, ...rest] = text.replace(/\n$/, "").split("\n");
    const [oldPath, path] = pathsIn(first.slice("diff --git ".length));
    /** @type {FilePatch} */
    const file = { text, path, oldPath, kind: "modified", mode: "", isBinary: false, isLeftOut: false, hunks: [] };
    let [old, now] = [0, 0];
    for (const line of rest) {
        const lines = file.hunks.at(-1)?.lines;
        const start = /^@@ -(\d+)(,0)?\S* \+(\d+)(,0)?\S* @@ ?(.*)/s.exec(line);
        if (start) {
            // A side with no lines is numbered by the line before it.
            [old, now] = [Number(start[1]) + (start[2] ? 1 : 0), Number(start[3]) + (start[4] ? 1 : 0)];
            file.hunks.push({ old, now, heading: start[5], lines: [] });
        } else if (!lines) readHeader(file, line);
        else if (line[0] === "+") lines.push({ kind: "added", text: line.slice(1), old: 0, now: now++ });
        else if (line[0] === "-") lines.push({ kind: "removed", text: line.slice(1), old: old++, now: 0 });
        else if (line[0] === " ") lines.push({ kind: "same", text: line.slice(1), old: old++, now: now++ });
        else if (line[0] === "\\" && lines.length) lines[lines.length - 1].lacksEnd = true;
    }
    return file;
}

/**
 * Only "\n" ends a line of a patch. A pattern's `^` would also match after a carriage return in a file's text.
 * @param {string} patch
 */
export const readPatch = (patch) =>
    patch.split(/(?<=\n)(?=diff --git )/).filter((text) => text.startsWith("diff --git ")).map(readFile);
