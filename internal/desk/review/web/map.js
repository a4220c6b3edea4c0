// Where the events cluster.

import { counted, note, section } from "./api.js";
import { round, scale, shape } from "./report/page/charts.js";

/** @typedef {import("./api.js").Event} Event */

// Events within so many metres of a cluster's first belong to it.
const CLUSTER_METRES = 1;
const WIDTH = 320;
const MARGIN = 22;

/** @param {Event} event @param {string} place is x and y, with a comma between. */
export function near(event, place) {
  const [x = 0, y = 0] = place.split(",").map(Number);
  return event.place !== undefined && Math.hypot(event.place[0] - x, event.place[1] - y) <= CLUSTER_METRES;
}

/** Each cluster begins with its worst event. @param {Event[]} events */
function clustersOf(events) {
  /** @type {Map<string, Event[]>} */
  const clusters = new Map();
  for (const event of events.filter((event) => event.place)) {
    const place = [...clusters.keys()].find((key) => near(event, key)) ?? String(event.place?.map((x) => x.toFixed(2)));
    clusters.set(place, [...(clusters.get(place) ?? []), event]);
  }
  return [...clusters].sort(([, a], [, b]) => a.length - b.length);
}

/**
 * Returns the map, or nothing where the logs have no pose.
 * @param {[number, number][]} track @param {Event[]} events @param {(place: string) => string} linkTo
 */
export function mapOf(track, events, linkTo) {
  if (track.length === 0) {
    return "";
  }
  const points = [...track, ...events.flatMap((event) => (event.place ? [event.place] : []))];
  const bound = (/** @type {0 | 1} */ axis, /** @type {typeof Math.min} */ pick) =>
    points.reduce((best, point) => pick(best, point[axis]), points[0]?.[axis] ?? 0);
  const [left, top] = [bound(0, Math.min), bound(1, Math.max)];
  const [across, down] = [bound(0, Math.max) - left, top - bound(1, Math.min)];
  const metres = Math.max(across, down, CLUSTER_METRES);
  const x = scale(left - (metres - across) / 2, left + (metres + across) / 2, MARGIN, WIDTH - MARGIN);
  const y = scale(top, top - metres, MARGIN, WIDTH - MARGIN);
  const drawing = shape("svg", { class: "drawing", viewBox: `0 0 ${WIDTH} ${y(top - down) + MARGIN}` });
  const dots = track.map(([east, north]) => `M${x(east).toFixed(1)},${y(north).toFixed(1)}h0`);
  drawing.append(shape("path", { class: "track", d: dots.join("") }));
  const clusters = clustersOf(events);
  for (const [place, own] of clusters) {
    const [east = 0, north = 0] = place.split(",").map(Number);
    const radius = Math.min(MARGIN - 2, 6 + 2 * Math.sqrt(own.length));
    const mark = shape("circle", { class: `cluster ${own[0]?.kind}`, cx: x(east), cy: y(north), r: radius });
    const count = shape("text", { class: "count", x: x(east), y: y(north) + 4 }, String(own.length));
    drawing.append(shape("a", { href: linkTo(place) }, shape("title", {}, `At ${place} m`), mark, count));
  }
  const [place, most = []] = clusters.at(-1) ?? [];
  const busiest = most.length > 2 ? `${counted(most.length, "event")} are at ${place?.replace(",", ", ")} m. ` : "";
  const size = `The map is ${round(metres, 2)} m wide, in each log's own frame. Choose a circle to list its events.`;
  const map = section("Where they happen", drawing, note(busiest, size));
  map.classList.add("map");
  return map;
}
