// Syntax colour. What highlight.js gives is read into pieces of text, and never becomes markup.

/** @typedef {{text: string, scope: string}} Piece */

const longestText = 300_000;
const patience = 15_000;

// The endings and file names that highlight.js does not know by itself.
const languages = new Map(Object.entries({
    tsx: "typescript", mts: "typescript", cjs: "javascript", vue: "xml", svelte: "xml", svg: "xml", pyi: "python",
    ex: "elixir", exs: "elixir", proto: "protobuf", kts: "kotlin", "cmakelists.txt": "cmake", gemfile: "ruby",
}));

/** @type {Record<string, string>} */
const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** @type {Worker | undefined} */
let worker;
let queue = Promise.resolve("");

/** @param {string} path */
export function languageOf(path) {
    const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
    const ending = name.slice(name.lastIndexOf(".") + 1);
    return languages.get(name) ?? languages.get(ending) ?? (/^[a-z0-9+]+$/.test(ending) ? ending : "");
}

/** @type {(language: string, text: string) => Promise<string>} */
const highlight = (language, text) => new Promise((resolve) => {
    const giveUp = () => {
        worker?.terminate();
        worker = undefined;
        finish("");
    };
    const timer = setTimeout(giveUp, patience);
    /** @param {string} html */
    const finish = (html) => {
        clearTimeout(timer);
        resolve(html);
    };
    worker ??= new Worker("diff/colour_worker.js");
    worker.onmessage = ({ data }) => finish(data);
    worker.onerror = giveUp;
    worker.postMessage({ language, text });
});

/**
 * The pieces of each line, or no lines if the text cannot be coloured.
 * @type {(path: string, text: string) => Promise<Piece[][]>}
 */
export async function colour(path, text) {
    if (!text || text.length > longestText) return [];
    const html = await (queue = queue.then(() => highlight(languageOf(path), text)));
    /** @type {Piece[][]} */
    const lines = [[]];
    const scopes = [""];
    for (const [token, scope] of html.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
        if (scope !== undefined) scopes.push(scope);
        else if (token === "</span>") scopes.pop();
        else if (token === "\n") lines.push([]);
        else {
            const plain = token.replace(/&[#\w]+;/g, (entity) => entities[entity] ?? entity);
            lines.at(-1)?.push({ text: plain, scope: scopes.at(-1) ?? "" });
        }
    }
    return html ? lines : [];
}
