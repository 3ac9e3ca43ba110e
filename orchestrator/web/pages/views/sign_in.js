import { Refusal, request } from "../core/api.js";
import { h } from "../core/dom.js";
import { signIn, tokenIn } from "../core/session.js";
import { field, form, submit } from "../parts/forms.js";

/**
 * Takes the whole sign-in link as readily as its token.
 * @param {Record<string, string>} values
 */
async function tryToken({ token }) {
    const value = tokenIn(token.trim()) || token.trim();
    const wrong = new Error("That is not the token of this server.");
    if (/[^ -~]/.test(value)) throw wrong; // No header could carry it.
    await request("events?follow=false", {}, value).catch((error) => {
        throw error instanceof Refusal && error.status === 401 ? wrong : error;
    });
    signIn(value);
}

/** @returns {Page<null>} */
export const signInPage = () => ({
    load: async () => null,
    title: () => "Sign in",
    view: () => form({ class: "sign-in" }, tryToken,
        h("h1", {}, "Sign in"),
        h("p.hint", {}, "Open the link that ", h("code", {}, "loops serve"), " prints, or paste the token from ",
            h("code", {}, "state/token"), "."),
        field("Token",
            h("input", { id: "token", name: "token", type: "password", required: true, autocomplete: "off" })),
        submit("Sign in")),
});
