// One run's charts, opened on an event or as a whole.

import { address, addressOf, ask, headline, label, startOf } from "./api.js";
import { tally } from "./events.js";
import { Charts, clockOf, element, shortName, span } from "./report/page/charts.js";

/** @typedef {import("./api.js").Event} Event @typedef {import("./api.js").State} State */

// Browsers limit how often the address may change.
const ADDRESS_MILLISECONDS = 150;

/** @param {State} state @param {Event} event @param {HTMLInputElement} noteBox */
function answers(state, event, noteBox) {
  const buttons = ["Normal", "Fault"].map((name) => {
    const verdict = name.toLowerCase();
    const onclick = () => label([[event, { verdict, note: noteBox.value }]]);
    return element("button", { onclick, ariaPressed: String(event.verdict === verdict) }, name);
  });
  const remove = () => label([[event, { verdict: "", note: "" }]]);
  noteBox.onkeydown = ({ key }) => {
    if (key === "Enter" && event.verdict) {
      label([[event, { verdict: event.verdict, note: noteBox.value }]]);
    }
  };
  const place = state.events.indexOf(event);
  const next = [...state.events.slice(place + 1), ...state.events.slice(0, place)].find((other) => !other.verdict);
  return [
    ...buttons,
    element("button", { onclick: remove, disabled: !event.verdict }, "Remove label"),
    next ? element("a", { href: addressOf(next) }, "Next to answer") : "",
  ];
}

/** @param {Event} event @param {import("./api.js").Run} run */
function eventHeadline(event, run) {
  const where = `${run.robot}, ${shortName(run.name)}, at ${clockOf(startOf(run), event.start)}`;
  const kind = { alarm: "An alarm", caution: "A caution" }[event.kind] ?? "An input fault";
  const unknown = event.kind === "fault" || event.likely ? "" : "The physical cause cannot be told from these signals.";
  const title = event.likely ? `Likely cause: ${event.likely.toLowerCase()}` : event.heading;
  return headline(
    event.kind,
    title,
    `${kind} for ${span(event.end - event.start)} on ${where}: ${event.cause}.`,
    unknown,
  );
}

/** @param {string[]} shown @param {State} state @param {() => void} onChange */
function signalPicker(shown, state, onChange) {
  const buttons = state.columns.signals.map(({ name }) => {
    const button = element("button", { ariaPressed: String(shown.includes(name)) }, name);
    button.onclick = () => {
      shown.includes(name) ? shown.splice(shown.indexOf(name), 1) : shown.push(name);
      button.ariaPressed = String(shown.includes(name));
      onChange();
    };
    return button;
  });
  return element("div", { className: "toolbar signals" }, ...buttons);
}

/** @param {State} first @param {URLSearchParams} query @returns {import("./api.js").View} */
export function runView(first, query) {
  const name = query.get("run") ?? "";
  const moment = Number(query.get("event") ?? Number.NaN);
  const runOf = (/** @type {State} */ state) => state.runs.find((run) => run.name === name);
  const eventsOf = (/** @type {State} */ state) => state.events.filter((event) => event.run === name);
  const eventOf = (/** @type {State} */ state) =>
    eventsOf(state).find((event) => event.start - 1 <= moment && moment <= event.end + 1);
  const [run, event] = [runOf(first), eventOf(first)];
  if (!run) {
    const title = first.unread > 0 ? "Reading the logs…" : "There is no such run here";
    return { element: headline("neutral", title, name) };
  }
  const leading = (event ?? eventsOf(first)[0])?.signal || first.columns.signals[0]?.name;
  const shown = (query.get("signals") ?? leading ?? "").split(",").filter(Boolean);
  /** @type {number | undefined} */
  let timer;
  const remember = () => {
    const opened = location.hash;
    clearTimeout(timer);
    timer = setTimeout(() => {
      const view = { from: charts.from.toFixed(3), to: charts.to.toFixed(3), signals: shown.join(",") };
      if (location.hash === opened) {
        history.replaceState(null, "", address("run", { ...Object.fromEntries(query), ...view }));
      }
    }, ADDRESS_MILLISECONDS);
  };
  const load = async (/** @type {number} */ from, /** @type {number} */ to) => {
    const asked = [
      ["run", name],
      ["from", String(from)],
      ["to", String(to)],
      ...shown.map((signal) => ["signal", signal]),
    ];
    return (await ask(`window?${new URLSearchParams(asked)}`)).json();
  };
  const charts = new Charts(first.columns, load, remember);
  const noteBox = element("input", {
    placeholder: "Note",
    ariaLabel: "Note",
    value: event?.note ?? "",
    maxLength: 2000,
  });
  const [top, buttons] = [element("div"), element("span", { className: "toolbar" })];
  const answer = element("div", { className: "toolbar answer" }, noteBox, buttons);
  const picker = signalPicker(shown, first, () => charts.move(charts.from, charts.to));
  let saved = event?.note ?? "";

  // The note's box stays in place, so that nothing that is being typed gets lost.
  const refresh = (/** @type {State} */ state) => {
    const [now, chosen] = [runOf(state) ?? run, eventOf(state)];
    const whole = headline(
      "neutral",
      shortName(name),
      `${now.robot}, ${span(now.seconds)}: ${tally(eventsOf(state)) || "no event"}.`,
    );
    top.replaceChildren(chosen ? eventHeadline(chosen, now) : whole);
    buttons.replaceChildren(...(chosen ? answers(state, chosen, noteBox) : []));
    answer.hidden = !chosen;
    if (chosen && chosen.note !== saved) {
      noteBox.value = saved = chosen.note;
    }
    charts.columns = state.columns;
    charts.describe({ start: startOf(now), from: 0, to: now.seconds, events: eventsOf(state) });
  };
  refresh(first);
  const around = Number.isNaN(moment) ? [0, run.seconds] : [Math.max(0, moment - 10), moment + 10];
  const [from = 0, to = 0] = event?.closeUp ?? around;
  const given = (/** @type {string} */ key, /** @type {number} */ otherwise) =>
    Number.isFinite(Number(query.get(key) ?? Number.NaN)) ? Number(query.get(key)) : otherwise;
  charts.show(given("from", from), given("to", to));
  return {
    element: element("div", {}, top, element("section", {}, answer, charts.element, picker)),
    refresh: (state) => {
      const following = charts.from === 0 && charts.to >= charts.run.to;
      refresh(state);
      if (runOf(state)) {
        charts.show(charts.from, following ? charts.run.to : charts.to);
      }
    },
  };
}
