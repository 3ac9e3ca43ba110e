import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { queried } from "../core/routes.js";
import { empty } from "../parts/basics.js";
import { filter, filters, matchesSearch } from "../parts/filters.js";
import { select } from "../parts/forms.js";
import { kanban } from "../parts/kanban.js";

/** @returns {Page<Api.Status>} */
export function tasksPage() {
    const columns = kanban();

    /** @param {Api.Status} status */
    function view({ jobs, tasks }) {
        const [job, role] = [queried("job"), queried("role")];
        const jobTitles = new Map(jobs.map(({ id, title }) => [id, title]));
        const roles = [...new Set([role, ...tasks.map((task) => task.role)])].filter(Boolean).sort();
        const found = tasks.filter((task) => (!job || task.job === job) && (!role || task.role === role) &&
            matchesSearch(task, task.role, jobTitles.get(task.job)));
        return [
            h("div.heading", {}, h("h1", {}, "Tasks"), filters("Search the tasks",
                select({ "aria-label": "Job", ...filter("job") }, [["", "All jobs"], ...jobTitles]),
                select({ "aria-label": "Role", ...filter("role") },
                    [["", "All roles"], ...roles.map((name) => [name])]))),
            found.length ? columns(found, jobTitles) : empty("No task matches."),
        ];
    }

    return { load: () => get("status", { all: queried("all") }), title: () => "Tasks", view };
}
