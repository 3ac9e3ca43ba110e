// Addresses. They live in the fragment, "#/task/k7f?tab=diff", so the server has one page to serve.

/** @typedef {{name: string, id: string, query: URLSearchParams}} Route */

/** @returns {Route} */
export function currentRoute() {
    const [path, query] = location.hash.split(/\?(.*)/s);
    const [, name, id] = path.split("/");
    return { name: name || "board", id: id ?? "", query: new URLSearchParams(query) };
}

/** @param {string} name */
export const queried = (name) => currentRoute().query.get(name) ?? "";

/**
 * Keeps a choice in the address, for reloads and links, without a step in the history.
 * @param {Record<string, string>} choices
 */
export function choose(choices) {
    const { name, id, query } = currentRoute();
    for (const [key, value] of Object.entries(choices)) {
        if (value) query.set(key, value);
        else query.delete(key);
    }
    history.replaceState(history.state, "", `#/${name}${id && `/${id}`}${`${query}` && `?${query}`}`);
}

/** @param {string} id */
export const jobLink = (id) => `#/job/${id}`;

/** @param {string} id */
export const taskLink = (id) => `#/task/${id}`;

/** @type {(job: string, task: string | null, attempt: string) => string} A job's own checks have no task. */
export const attemptLink = (job, task, attempt) =>
    task ? `${taskLink(task)}?attempt=${attempt}` : `${jobLink(job)}?tab=checks&attempt=${attempt}`;
