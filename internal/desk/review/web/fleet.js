// The robots, the worst first.

import { address, counted, headline, note, scrolling, section } from "./api.js";
import { tally } from "./events.js";
import { element, scale, shape, span, table } from "./report/page/charts.js";

/** @typedef {import("./api.js").Robot} Robot @typedef {import("./api.js").Value} Value */

const [WIDTH, HEIGHT] = [220, 48];
// A trend is drawn over at least this range, or noise would look like a change.
const LEAST_RANGE = 0.2;
/** @type {Record<string, string | undefined>} */
const TONES = { changing: "bad", unlike: "warning", blind: "warning", steady: "good" };

/** @param {Robot} robot */
function trendOf({ trend, fitted = [], signal, measure }) {
  if (trend.length < 2) {
    return "";
  }
  const values = [...trend, ...fitted].map((point) => point.value);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const spare = Math.max(0, LEAST_RANGE - (high - low)) / 2;
  const x = scale(trend[0]?.period ?? 0, trend.at(-1)?.period ?? 1, 5, WIDTH - 5);
  const y = scale(low - spare, high + spare, HEIGHT - 5, 5);
  const at = (/** @type {Value} */ point) => `${x(point.period)},${y(point.value)}`;
  return shape(
    "svg",
    { class: "trend", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${signal} ${measure}` },
    shape("line", { class: "grid", x2: WIDTH, y1: y(0), y2: y(0) }),
    fitted.length > 0 ? shape("path", { class: "trace lasting", d: `M${fitted.map(at).join("L")}` }) : "",
    shape("path", { class: "dots measured", d: trend.map((point) => `M${at(point)}h0`).join("") }),
  );
}

/** @param {Robot} robot */
function changeOf({ status, signal, measure, change, since }) {
  const size = `${signal} ${measure} ${change > 0 ? "+" : ""}${(100 * change).toFixed(1)}%`;
  return { changing: `${size} since ${since}`, unlike: `${size} against the others` }[status] ?? "";
}

/** @param {Robot} robot */
function readinessOf({ needs }) {
  if (needs.length === 0) {
    return element("span", { className: "badge good" }, "ready to arm");
  }
  return element("div", {}, "Not yet", element("small", {}, `It needs ${needs.join("; ")}.`));
}

/** @param {Robot[]} robots @param {import("./api.js").Event[]} events */
function verdictOf(robots, events) {
  const ready = `Ready to arm: ${robots.filter((robot) => robot.needs.length === 0).length} of ${robots.length}.`;
  const worst = robots.find((robot) => robot.status !== "steady" && robot.status !== "unknown");
  if (worst) {
    const about = `It is ${worst.status}: ${changeOf(worst) || "see its input faults"}.`;
    return headline(TONES[worst.status] ?? "", `Look at ${worst.name} first`, about, ready);
  }
  const alarm = events.find((event) => event.kind === "alarm" && event.verdict !== "normal");
  if (alarm) {
    return headline("warning", `Look at ${alarm.robot} first`, "It shows no trend, but it has had an alarm.", ready);
  }
  const known = robots.some((robot) => robot.status === "steady");
  return known
    ? headline("good", "No robot stands out", ready)
    : headline("neutral", "Too few logs for a trend", ready);
}

/** @param {import("./api.js").State} state @returns {import("./api.js").View} */
export function fleetView({ robots, events, unread }) {
  if (robots.length === 0) {
    const title = unread > 0 ? "Reading the logs…" : "No robot to show";
    return { element: headline("neutral", title, "Give each robot a folder, with its logs inside.") };
  }
  const rows = robots.map((robot) => {
    const link = (/** @type {string} */ text) => element("a", { href: address("events", { robot: robot.name }) }, text);
    const status = element("span", { className: `badge ${TONES[robot.status] ?? "neutral"}` }, robot.status);
    return [
      element(
        "div",
        {},
        link(robot.name),
        element("small", {}, `${counted(robot.logs, "log")}, ${span(robot.watched_time)}`),
      ),
      element("div", {}, status, element("small", {}, changeOf(robot))),
      element(
        "div",
        {},
        trendOf(robot),
        element("small", {}, robot.trend.length > 1 ? `${robot.signal} ${robot.measure}` : ""),
      ),
      link(tally(events.filter((event) => event.robot === robot.name)) || "none"),
      readinessOf(robot),
    ];
  });

  const top = verdictOf(robots, events);
  const list = scrolling(table(["robot", "status", "trend", "events", "arming"], rows));
  list.classList.add("fleet");
  const about = note("A trend is the robot's most telling measure, for each day or log. Only a change gets a line.");
  return { element: element("div", {}, top, section("Robots, the worst first", about, list)) };
}
