import { fixed, h } from "../core/dom.js";
import { currentRoute } from "../core/routes.js";
import { token } from "../core/session.js";
import { badge, button } from "./basics.js";

const places = { board: "Board", jobs: "Jobs", tasks: "Tasks", graph: "Graph", costs: "Costs", logs: "Logs",
                 roles: "Roles", settings: "Settings" };

/** @param {boolean} isLive */
export function topBar(isLive) {
    const { name } = currentRoute();
    const here = name === "job" || name === "task" ? `${name}s` : name;
    const brand = h("a.brand", { href: "#/board" }, "Agent Loops");
    if (!token()) return brand;
    return [
        button("Skip to the page", () => fixed("page").focus(), { class: "skip" }),
        brand,
        h("nav", { "aria-label": "Pages" }, Object.entries(places).map(([place, label]) =>
            h("a", { href: `#/${place}`, "aria-current": place === here && "page" }, label))),
        h("span.connection", { role: "status" },
            badge(isLive ? { tone: "done", label: "Live" } : { tone: "retrying", label: "Reconnecting" })),
    ];
}
