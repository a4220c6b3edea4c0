// Keeps the page in step with the server, and shows the view that the address names.

import { ask, counted, say } from "./api.js";
import { eventsView } from "./events.js";
import { fleetView } from "./fleet.js";
import { modelView } from "./model.js";
import { shortName } from "./report/page/charts.js";
import { runView } from "./run.js";

const POLL_MILLISECONDS = 1000;

/** @type {Map<string, (state: import("./api.js").State, query: URLSearchParams) => import("./api.js").View>} */
const views = new Map(Object.entries({ events: eventsView, run: runView, fleet: fleetView, model: modelView }));

/** @type {import("./api.js").State | undefined} */
let state;
/** @type {import("./api.js").View | undefined} */
let view;
/** @type {string | null} */
let version = null;
let polling = Promise.resolve();

function render() {
  const [name = "", query] = location.hash.slice(1).split("?");
  if (state) {
    view = (views.get(name) ?? eventsView)(state, new URLSearchParams(query));
    document.getElementById("view")?.replaceChildren(view.element);
  }
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.getAttribute("href") === `#${name === "fleet" || name === "model" ? name : "events"}`;
    link.ariaCurrent = current ? "page" : null;
  }
}

/** @param {string} text */
function showStatus(text) {
  document.getElementById("status")?.replaceChildren(text);
}

async function poll() {
  try {
    const response = await ask("state");
    if (response.headers.get("ETag") === version) {
      return;
    }
    /** @type {import("./api.js").State} */
    const fresh = await response.json();
    [state, version] = [fresh, response.headers.get("ETag")];
    showStatus(fresh.unread > 0 ? `Reading ${counted(fresh.unread, "log")}…` : shortName(fresh.model));
    view?.refresh ? view.refresh(fresh) : render();
  } catch (error) {
    version = null;
    showStatus(`This is out of date: ${error instanceof TypeError ? "oodctl review does not answer" : error}`);
  }
}

/** One look at a time, so that an old answer never replaces a new one. */
function queuePoll() {
  polling = polling.then(poll);
  return polling;
}

async function keepPolling() {
  await queuePoll();
  setTimeout(keepPolling, POLL_MILLISECONDS);
}

addEventListener("hashchange", render);
addEventListener("posted", queuePoll);
addEventListener("unhandledrejection", (event) => say(String(event.reason?.message ?? event.reason)));
keepPolling();
