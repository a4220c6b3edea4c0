// The list of all events, grouped by cause or by robot.

import { address, addressOf, counted, headline, label, note, scrolling, section, startOf } from "./api.js";
import { mapOf, near } from "./map.js";
import { clockOf, element, kindBadge, shortName, span, table } from "./report/page/charts.js";

/** @typedef {import("./api.js").Event} Event @typedef {import("./api.js").State} State */

// A list shows so many rows until it is asked for more.
const FIRST_ROWS = 30;

/** What the user has opened, closed or lengthened. It outlasts each new state. @type {Map<string, number>} */
const shownRows = new Map();

/** @param {Event} event */
export function verdictBadge({ verdict }) {
  const tone = verdict === "normal" ? "good" : "bad";
  return verdict ? element("span", { className: `badge ${tone}` }, verdict) : "";
}

/** @param {Event[]} events */
export function tally(events) {
  const count = (/** @type {string} */ kind) => events.filter((event) => event.kind === kind).length;
  /** @type {[number, string][]} */
  const counts = [
    [count("alarm"), "alarm"],
    [count("fault"), "input fault"],
    [count("caution"), "caution"],
  ];
  return counts.flatMap(([n, noun]) => (n > 0 ? [counted(n, noun)] : [])).join(", ");
}

/** @param {State} state @param {Event[]} events @param {boolean} byRobot */
function eventTable(state, events, byRobot) {
  const rows = events.map((event) => {
    const start = startOf(state.runs.find((run) => run.name === event.run));
    const day = start ? `${new Date(start).toLocaleDateString()} ` : "";
    const where = element("small", {}, byRobot ? event.likely : event.robot, byRobot && !event.likely ? "" : ", ");
    where.append(shortName(event.run), event.note ? `: “${event.note}”` : "");
    const cause = element("div", {}, element("a", { href: addressOf(event) }, event.cause), where);
    return [
      kindBadge(event.kind),
      cause,
      day + clockOf(start, event.start),
      span(event.end - event.start),
      verdictBadge(event),
    ];
  });
  return scrolling(table(["", "what the monitor saw", "start", "length", "label"], rows));
}

/** @param {State} state @param {string} name @param {Event[]} events @param {boolean} byRobot @param {boolean} leads */
function group(state, name, events, byRobot, leads) {
  const unlabelled = events.filter((event) => !event.verdict);
  const robots = new Set(events.map((event) => event.robot));
  const spread = robots.size > 1 ? `, on ${robots.size} robots` : "";
  const about = `${tally(events)}${spread}; ${unlabelled.length} to answer`;
  const summary = element("summary", {}, kindBadge(events[0]?.kind ?? ""), element("b", {}, name), note(about));
  const body = element("div");
  const details = element("details", { className: "group" }, summary, body);
  const show = (/** @type {number} */ rows) => {
    shownRows.set(name, rows);
    const bar = element("div", { className: "toolbar" });
    if (events.length > rows) {
      bar.append(element("button", { onclick: () => show(4 * rows) }, "Show more"));
    }
    for (const verdict of unlabelled.length > 1 && !byRobot ? ["normal", "fault"] : []) {
      const onclick = () => label(unlabelled.map((event) => [event, { verdict, note: "" }]));
      bar.append(element("button", { onclick }, `Label these ${unlabelled.length} as ${verdict}`));
    }
    body.replaceChildren(...(rows > 0 ? [eventTable(state, events.slice(0, rows), byRobot), bar] : []));
  };
  const rows = shownRows.get(name) ?? (leads ? FIRST_ROWS : 0);
  if (rows > 0) {
    details.open = true;
    show(rows);
  }
  summary.onclick = () => show(details.open ? 0 : FIRST_ROWS);
  return details;
}

/** @param {State} state @param {Event[]} events */
function verdictOf(state, events) {
  const open = events.filter((event) => !event.verdict);
  const about = `This covers ${counted(state.runs.length, "run")} of ${counted(state.robots.length, "robot")}.`;
  const unreadable = state.unreadable.length > 0 ? `${counted(state.unreadable.length, "log")} could not be read.` : "";
  if (state.runs.length === 0) {
    const title = state.unread > 0 ? "Reading the logs…" : "No log to show";
    return headline("neutral", title, unreadable || "Logs show here as soon as they are written.");
  }
  if (open.length === 0) {
    const title = events.length > 0 ? "Every event is answered" : state.unread > 0 ? "No event so far" : "No event";
    return headline(unreadable ? "warning" : "good", title, `${about} ${unreadable}`);
  }
  const tone = open[0]?.kind === "alarm" ? "bad" : "warning";
  return headline(tone, `${tally(open)} to answer`, `${about} Open an event to see what decided it. ${unreadable}`);
}

/** @param {State} state @param {Record<string, string>} query */
function filters(state, query) {
  const go = (/** @type {Record<string, string>} */ change) =>
    location.assign(address("events", { ...query, ...change }));
  const options = ["", ...state.robots.map((robot) => robot.name).sort()].map((value) =>
    element("option", { value, selected: value === query.robot }, value || "All robots"),
  );
  const robots = element(
    "select",
    { ariaLabel: "Robot", onchange: () => go({ robot: robots.value, near: "" }) },
    ...options,
  );
  const groupings = ["cause", "robot"].map((by) =>
    element("button", { ariaPressed: String(by === (query.by || "cause")), onclick: () => go({ by }) }, `By ${by}`),
  );
  const everywhere = query.near ? [element("button", { onclick: () => go({ near: "" }) }, "Show all places")] : [];
  return element("div", { className: "toolbar" }, ...groupings, robots, ...everywhere);
}

/** @param {State} state @param {string} robot */
function runList(state, robot) {
  const byRun = Map.groupBy(state.events, (event) => event.run);
  const rows = state.runs
    .filter((run) => !robot || run.robot === robot)
    .map((run) => [
      element("a", { href: address("run", { run: run.name }) }, shortName(run.name)),
      run.robot,
      run.start ? new Date(run.start).toLocaleString() : "",
      span(run.seconds),
      tally(byRun.get(run.name) ?? []),
    ]);
  const list = scrolling(table(["run", "robot", "start", "length", "events"], rows));
  list.classList.add("choices");
  return rows.length > 0 ? section("Runs", list) : "";
}

/** @param {State} state @param {URLSearchParams} parameters @returns {import("./api.js").View} */
export function eventsView(state, parameters) {
  const query = { robot: "", by: "", near: "", ...Object.fromEntries(parameters) };
  const ofRobot = state.events.filter((event) => !query.robot || event.robot === query.robot);
  const events = ofRobot.filter((event) => !query.near || near(event, query.near));
  const byRobot = query.by === "robot";
  const groups = [...Map.groupBy(events, (event) => (byRobot ? event.robot : event.heading))].map(([name, own], k) =>
    group(state, name, own, byRobot, k < 3),
  );
  const track = state.robots.flatMap((robot) => (!query.robot || robot.name === query.robot ? robot.track : []));
  const map = mapOf(track, ofRobot, (place) => address("events", { ...query, near: place }));
  const list = section("Events, the worst first", filters(state, query), ...(groups.length ? groups : [note("None.")]));
  const failures = state.unreadable.map(({ log, error }) => [shortName(log), error]);
  const page = element("div", {}, verdictOf(state, events));
  page.append(state.runs.length > 0 ? element("div", { className: "beside" }, list, map) : "");
  page.append(
    failures.length > 0 ? section("Logs that could not be read", scrolling(table(["log", "why"], failures))) : "",
  );
  page.append(runList(state, query.robot));
  return { element: page };
}
