import { Charts, clockOf, element, kindBadge, shortName, span, table } from "./page/charts.js";

/**
 * @typedef {object} Exhibit
 * @property {string} name
 * @property {number} start
 * @property {import("./page/charts.js").Event | null} event
 * @property {import("./page/charts.js").Event[]} marks
 * @property {number} from
 * @property {number} to
 * @property {import("./page/charts.js").Window | null} window
 */

/** @type {{columns: import("./page/charts.js").Columns, exhibits: Exhibit[]}} */
const gallery = JSON.parse(document.getElementById("gallery")?.textContent ?? "");
const stage = document.getElementById("charts");

/** @param {Exhibit} exhibit @param {number} index */
function rowOf({ name, start, event, to }, index) {
  const link = element("a", { href: `#${index}` }, event ? event.likely || event.cause : "The whole run");
  const when = event ? clockOf(start, event.start) : "";
  return [event ? kindBadge(event.kind) : "", link, shortName(name), when, span(event ? event.end - event.start : to)];
}

function showExhibit() {
  const index = Number(location.hash.slice(1)) || 0;
  const exhibit = gallery.exhibits[index];
  document.querySelectorAll("#exhibits tbody tr").forEach((row, k) => {
    row.classList.toggle("chosen", k === index);
  });
  const window = exhibit?.window;
  if (!exhibit || !window) {
    stage?.replaceChildren(exhibit ? "There are too many events to draw them all. oodctl review does." : "");
    return;
  }
  const charts = new Charts(gallery.columns, async () => window);
  stage?.replaceChildren(element("p", {}, exhibit.event?.cause ?? exhibit.name), charts.element);
  charts.describe({ start: exhibit.start, from: exhibit.from, to: exhibit.to, events: exhibit.marks });
  charts.show(exhibit.from, exhibit.to);
}

document
  .getElementById("exhibits")
  ?.append(table(["", "cause", "run", "start", "length"], gallery.exhibits.map(rowOf)));
addEventListener("hashchange", showExhibit);
showExhibit();
