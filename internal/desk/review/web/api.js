// What the server says, and how the page answers it.

import { element } from "./report/page/charts.js";

/**
 * @typedef {import("./report/page/charts.js").Event &
 *   {run: string, robot: string, heading: string, verdict: string, note: string}} Event
 * @typedef {{name: string, robot: string, start?: string, seconds: number}} Run
 * @typedef {{period: number, value: number}} Value
 * @typedef {{name: string, status: string, signal: string, measure: string, change: number, since: string,
 *   trend: Value[], fitted?: Value[], watched_time: number, logs: number, needs: string[],
 *   track: [number, number][]}} Robot
 * @typedef {Record<string, number | undefined>} Counts
 * @typedef {{step: string, done: number, error: string, old: string, new: string, before: Counts | null,
 *   after: Counts | null, caught: number, notices: string[] | null,
 *   sensitivity: {signal: string, unit: string, before: number, after: number}[] | null}} Update
 * @typedef {{model: string, labels: string, columns: import("./report/page/charts.js").Columns, unread: number,
 *   runs: Run[], events: Event[], robots: Robot[], unreadable: {log: string, error: string}[], update: Update,
 *   saved: Counts}} State
 * @typedef {{verdict: string, note: string}} Label
 * @typedef {{element: HTMLElement, refresh?: (state: State) => void}} View Without refresh, it is made anew.
 */

/** @param {string} path @param {RequestInit} [options] */
export async function ask(path, options) {
  const response = await fetch(`api/${path}`, options);
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response;
}

/**
 * Tells the user something, with a button for each action.
 * @param {string} text @param {Record<string, () => void>} actions
 */
export function say(text, actions = {}) {
  const box = document.getElementById("message");
  if (box) {
    const buttons = Object.entries({ ...actions, Close: () => {} }).map(([label, act]) => {
      const onclick = () => {
        box.hidden = true;
        act();
      };
      return element("button", { onclick }, label);
    });
    box.replaceChildren(text, ...buttons);
    box.hidden = false;
  }
}

/** Posts a change, and then has the page look at the state again. @param {string} path @param {object} body */
export async function post(path, body = {}) {
  try {
    await ask(path, { method: "POST", body: JSON.stringify(body) });
  } finally {
    dispatchEvent(new Event("posted"));
  }
}

/** Labels some events, and offers to undo that. @param {[Event, Label][]} changes */
export async function label(changes) {
  /** @type {[Event, Label][]} */
  const undo = [];
  try {
    for (const [event, fresh] of changes) {
      const { run, cause, start, end, verdict, note } = event;
      await post("label", { run, cause, label: { start, end, ...fresh }, was: { verdict, note } });
      undo.push([
        { ...event, ...fresh },
        { verdict, note },
      ]);
    }
    say(`Saved ${counted(undo.length, "label")}.`, { Undo: () => label(undo) });
  } catch (error) {
    say(`Not saved: ${error instanceof Error ? error.message : error}`);
  }
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} view @param {Record<string, string>} query */
export function address(view, query = {}) {
  return `#${view}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
}

/** @param {Event} event */
export function addressOf({ run, start }) {
  return address("run", { run, event: start.toFixed(3) });
}

/** @param {Run | undefined} run */
export function startOf(run) {
  return run?.start ? Date.parse(run.start) : 0;
}

/** @param {string} tone @param {string} title @param {(Node | string)[]} details */
export function headline(tone, title, ...details) {
  const lines = details
    .filter(Boolean)
    .map((detail) => (typeof detail === "string" ? element("p", {}, detail) : detail));
  return element("header", { className: tone }, element("h1", {}, title), ...lines);
}

/** @param {string} title @param {(Node | string)[]} children */
export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

/** @param {(Node | string)[]} children */
export function note(...children) {
  return element("p", { className: "note" }, ...children);
}

/** @param {Node} child */
export function scrolling(child) {
  return element("div", { className: "scroll" }, child);
}
