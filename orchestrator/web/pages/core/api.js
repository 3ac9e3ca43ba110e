// Requests to the daemon. A failure is an Error whose message can be shown as it is.

import { signOut, token } from "./session.js";

export class Refusal extends Error {
    /**
     * @param {number} status
     * @param {string} message
     */
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : `${error}`);

/**
 * @param {string} path Under /api/.
 * @param {RequestInit} options
 * @param {string} bearer
 */
export async function request(path, options = {}, bearer = token()) {
    const headers = { Authorization: `Bearer ${bearer}`, "Content-Type": "application/json" };
    const response = await fetch(`api/${path}`, { ...options, headers, cache: "no-store" }).catch(() => {
        throw new Error("The daemon does not answer.");
    });
    if (response.ok) return response;
    if (response.status === 401 && bearer && bearer === token()) signOut();
    const body = await response.json().catch(() => ({}));
    throw new Refusal(response.status, body.error ?? `The server answered ${response.status}.`);
}

/**
 * @param {string} path
 * @param {Record<string, string>} query An empty value is left out.
 * @returns {Promise<any>}
 */
export async function get(path, query = {}) {
    const search = `${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
    return (await request(search ? `${path}?${search}` : path)).json();
}

/**
 * @param {"POST" | "PUT"} method
 * @param {string} path
 * @param {object | string} body A string is JSON already.
 * @returns {Promise<any>}
 */
export async function send(method, path, body = {}) {
    return (await request(path, { method, body: typeof body === "string" ? body : JSON.stringify(body) })).json();
}

/** @returns {Promise<Api.Role[]>} */
export const getRoles = async () => (await get("roles")).roles;

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
