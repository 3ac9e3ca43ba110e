import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { queried } from "../core/routes.js";
import { empty, pager } from "../parts/basics.js";
import { filters, matchesSearch } from "../parts/filters.js";
import { jobList } from "../parts/job_lists.js";

/** @returns {Page<Api.Status>} */
export function jobsPage() {
    const pages = pager(50);
    return {
        load: () => get("status", { all: queried("all") }),
        title: () => "Jobs",
        view({ jobs, tasks }) {
            const found = jobs.filter((job) => matchesSearch(job, job.name, job.repo, job.branch));
            return [
                h("div.heading", {}, h("h1", {}, "Jobs"), filters("Search the jobs")),
                found.length ? jobList(pages.shown(found), tasks) : empty("No job matches."),
                pages.rest(found),
            ];
        },
    };
}
