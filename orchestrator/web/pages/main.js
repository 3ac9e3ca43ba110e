// Joins the address, the token and the event stream to the page that is shown.

import { fixed, render } from "./core/dom.js";
import { followEvents } from "./core/events.js";
import { shortcut } from "./core/keys.js";
import { watchPointer } from "./core/pointer.js";
import { currentRoute } from "./core/routes.js";
import { refresh } from "./core/screen.js";
import { onSessionChange, takeTokenFromAddress, token } from "./core/session.js";
import { forgetVisits, visit } from "./core/visits.js";
import { empty, keepClocksTicking } from "./parts/basics.js";
import { closeDialog } from "./parts/dialog.js";
import { topBar } from "./parts/top_bar.js";
import { boardPage } from "./views/board.js";
import { costsPage } from "./views/costs.js";
import { graphPage } from "./views/graph.js";
import { jobPage } from "./views/job.js";
import { jobsPage } from "./views/jobs.js";
import { logsPage } from "./views/logs.js";
import { rolesPage } from "./views/roles.js";
import { settingsPage } from "./views/settings.js";
import { signInPage } from "./views/sign_in.js";
import { taskPage } from "./views/task.js";
import { tasksPage } from "./views/tasks.js";

/** @type {Map<string, (id: string) => Page<any>>} */
const pages = new Map(Object.entries({
    board: boardPage,
    jobs: jobsPage,
    job: jobPage,
    tasks: tasksPage,
    task: taskPage,
    graph: graphPage,
    costs: costsPage,
    logs: logsPage,
    roles: rolesPage,
    settings: settingsPage,
}));

/** @type {Page<null>} */
const noSuchPage = { load: async () => null, title: () => "Not found", view: () => empty("There is no such page.") };

let stream = new AbortController();
let isLive = true;

const drawTopBar = () => render(fixed("top"), topBar(isLive));

function navigate() {
    if (takeTokenFromAddress()) return;
    const { name, id } = currentRoute();
    closeDialog();
    drawTopBar();
    visit(() => (token() ? pages.get(name)?.(id) ?? noSuchPage : signInPage()));
}

// A hidden tab gives up its stream, since a browser keeps only six connections to one server.
function listen() {
    stream.abort();
    stream = new AbortController();
    if (!token() || document.hidden) return;
    followEvents(stream.signal, refresh, (live) => {
        isLive = live;
        drawTopBar();
    });
}

function start() {
    forgetVisits();
    navigate();
    listen();
}

takeTokenFromAddress();
onSessionChange(start);
addEventListener("hashchange", navigate);
addEventListener("keydown", shortcut);
document.addEventListener("visibilitychange", listen);
keepClocksTicking();
watchPointer();
start();
