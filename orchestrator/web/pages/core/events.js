// The event stream, read through fetch because EventSource cannot send a token.

import { request, sleep } from "./api.js";

const longestWait = 10_000;

/**
 * Reconnects until `signal` ends it. Every stream opens with a change, so none is missed in between.
 * @param {AbortSignal} signal
 * @param {() => void} onChange
 * @param {(live: boolean) => void} onLive
 */
export async function followEvents(signal, onChange, onLive) {
    for (let wait = 500; !signal.aborted; wait = Math.min(2 * wait, longestWait)) {
        try {
            const { body } = await request("events", { signal });
            onLive(true);
            wait = 500;
            if (body) await readChanges(body, onChange);
        } catch {
            if (!signal.aborted) onLive(false);
        }
        await sleep(wait);
    }
}

/**
 * @param {ReadableStream<Uint8Array>} body
 * @param {() => void} onChange
 */
async function readChanges(body, onChange) {
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const lines = (unfinished + read.value).split("\n");
        unfinished = lines.pop() ?? "";
        if (lines.includes("event: change")) onChange();
    }
}
