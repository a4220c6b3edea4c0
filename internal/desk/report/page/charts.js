// The charts of a run, for the review page and for the report. All text is set as text, never as markup.

/**
 * @typedef {{mean: (number | null)[], low?: (number | null)[], high?: (number | null)[]}} Series
 * @typedef {{signal: number, value: Series, predicted: Series, residual: Series, limit: Series, mean: Series}} Traces
 * @typedef {{time: number[], evidence: Series, score?: Series, signals: Traces[], commands: Series[]}} Window
 * @typedef {{name: string, unit: string, lasting?: number, command: number}} Signal
 * @typedef {{signals: Signal[], commands: string[], severe?: number}} Columns
 * @typedef {{start: number, end: number, kind: string, cause: string, signal: string, likely: string,
 *   closeUp: [number, number], place?: [number, number]}} Event
 * @typedef {{label: string, style: string, series: Series, mirrored?: boolean}} Line
 * @typedef {{title: string, note: string, lines: Line[], rules: [number, string][], height: number}} Panel
 * @typedef {{start: number, from: number, to: number, events: Event[]}} Run start is in milliseconds since 1970, or 0.
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/** @param {string[]} titles @param {(Node | string)[][]} rows */
export function table(titles, rows) {
  const body = element("tbody");
  for (const cells of rows) {
    body.append(element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  }
  const head = element("tr", {}, ...titles.map((title) => element("th", {}, title)));
  return element("table", {}, element("thead", {}, head), body);
}

/** @param {string} kind */
export function kindBadge(kind) {
  return element("span", { className: `badge ${kind}` }, kind === "fault" ? "input fault" : kind);
}

/** @param {string} run */
export function shortName(run) {
  return run.slice(run.lastIndexOf("/") + 1);
}

/** @param {number} x @param {number} digits */
export function round(x, digits = 3) {
  return String(Number(x.toPrecision(digits)));
}

/** @param {number} seconds */
export function span(seconds) {
  if (seconds < 90) {
    return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  }
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/**
 * Words a moment of a run, as the time of day if the run has a start.
 * @param {number} start @param {number} seconds @param {number} decimals
 */
export function clockOf(start, seconds, decimals = 0) {
  const date = new Date(start + Math.round(1000 * seconds));
  const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
  const hours = start ? date.getHours() : Math.floor(date.getTime() / 3.6e6);
  const minutes = start ? date.getMinutes() : date.getUTCMinutes();
  const fraction = decimals ? `.${String(date.getMilliseconds()).padStart(3, "0").slice(0, decimals)}` : "";
  return `${start || hours ? `${hours}:${two(minutes)}` : minutes}:${two(date.getSeconds())}${fraction}`;
}

/**
 * Returns the multiples of a round step between two numbers, about so many of them.
 * @param {number} low @param {number} high @param {number} count @param {number[]} steps
 */
export function ticks(low, high, count, steps = []) {
  const least = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const decimal = [1, 2, 5, 10].map((factor) => factor * power);
  const step = (least > 10 ? [...steps, ...decimal] : decimal).find((size) => size >= least) ?? least;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.max(0, Math.floor(high / step) - first + 1) || 0 }, (_, k) => (first + k) * step);
}

/** Maps a range onto pixels. @param {number} low @param {number} high @param {number} first @param {number} last */
export function scale(low, high, first, last) {
  return (/** @type {number} */ x) => first + ((x - low) / (high - low)) * (last - first);
}

const LEFT = 56;
const RIGHT = 12;
const CLOCK_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
// A view is at least so many seconds wide.
const NARROWEST = 0.02;
const RARE_SHARE = 0.003;

/** @param {Signal} signal @param {Traces} traces @param {Window} window @returns {Panel[]} */
function panelsOf(signal, traces, window) {
  const command = window.commands[signal.command];
  const { name, unit, lasting } = signal;
  /** @type {Line[]} */
  const decided = [
    { label: "limit", style: "limit", series: traces.limit, mirrored: true },
    { label: "residual", style: "measured", series: traces.residual },
  ];
  /** @type {Line[]} */
  const readings = [
    { label: "measured", style: "measured", series: traces.value },
    { label: "predicted", style: "predicted", series: traces.predicted },
  ];
  if (command) {
    readings.push({ label: "commanded", style: "commanded", series: command });
  }
  /** @type {[number, string][]} */
  const rules = [[0, ""]];
  if (lasting) {
    decided.push({ label: "6 s mean", style: "lasting", series: traces.mean });
    rules.push([lasting, "limit of the mean"], [-lasting, " "]);
  }
  return [
    { title: `${name}, less its prediction`, note: unit, lines: decided, rules, height: 130 },
    { title: name, note: unit, lines: readings, rules: [], height: 130 },
  ];
}

/** A stack of charts on one axis of time, which can be zoomed, panned and read at a cursor. */
export class Charts {
  /**
   * @param {Columns} columns
   * @param {(from: number, to: number) => Promise<Window>} load
   * @param {(from: number, to: number) => void} onMove is told each view that the user chooses.
   */
  constructor(columns, load, onMove = () => {}) {
    this.columns = columns;
    this.load = load;
    this.onMove = onMove;
    /** @type {Run} */
    this.run = { start: 0, from: 0, to: 1, events: [] };
    /** @type {Window} */
    this.window = { time: [], evidence: { mean: [] }, signals: [], commands: [] };
    this.from = 0;
    this.to = 1;
    this.loading = false;
    /** @type {((index: number) => void)[]} */
    this.readers = [];
    /** The cursor's place, as a share of the view's width. @type {number | undefined} */
    this.cursor = undefined;
    this.moment = element("output", { className: "moment" });
    this.stack = element("div", { className: "stack" });
    this.element = element("div", { className: "charts" }, this.toolbar(), this.stack);
    this.listen();
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.moment.parentElement ?? this.stack);
  }

  toolbar() {
    /** @type {[string, () => void][]} */
    const actions = [
      ["Earlier", () => this.pan(-0.5)],
      ["Later", () => this.pan(0.5)],
      ["Zoom in", () => this.zoom(0.4)],
      ["Zoom out", () => this.zoom(2.5)],
      ["Show all", () => this.move(this.run.from, this.run.to)],
    ];
    const buttons = actions.map(([label, onclick]) => element("button", { onclick }, label));
    const hint = element("span", { className: "note" }, "Drag to pan. Double-click, or Ctrl and the wheel, to zoom.");
    return element("div", { className: "toolbar" }, ...buttons, hint, this.moment);
  }

  listen() {
    /** @type {{x: number, from: number} | null} */
    let grip = null;
    const { stack } = this;
    const share = (/** @type {MouseEvent} */ e) =>
      (e.clientX - stack.getBoundingClientRect().left - LEFT) / (stack.clientWidth - LEFT - RIGHT);
    stack.onpointerdown = (e) => {
      grip = { x: share(e), from: this.from };
      stack.setPointerCapture(e.pointerId);
      this.read(share(e));
    };
    stack.onlostpointercapture = () => {
      grip = null;
    };
    stack.onpointermove = (e) => {
      const width = this.to - this.from;
      if (grip) {
        const from = grip.from - (share(e) - grip.x) * width;
        this.move(from, from + width);
      }
      this.read(share(e));
    };
    stack.ondblclick = (e) => this.zoom(0.25, share(e));
    stack.onwheel = (e) => {
      if (e.ctrlKey || e.metaKey) {
        e.preventDefault();
        this.zoom(e.deltaY < 0 ? 0.8 : 1.25, share(e));
      }
    };
  }

  /** @param {Run} run */
  describe(run) {
    this.run = run;
  }

  /** @param {number} share of the view's width. */
  pan(share) {
    const step = share * (this.to - this.from);
    this.move(this.from + step, this.to + step);
  }

  /** @param {number} factor @param {number} fixed is the share of the view's width that stays in place. */
  zoom(factor, fixed = 0.5) {
    const width = Math.max(NARROWEST, factor * (this.to - this.from));
    const from = this.from + fixed * (this.to - this.from - width);
    this.move(from, from + width);
  }

  /** @param {number} from @param {number} to */
  move(from, to) {
    const width = Math.min(to - from, this.run.to - this.run.from);
    const first = Math.max(this.run.from, Math.min(from, this.run.to - width));
    this.show(first, first + width);
    this.onMove(this.from, this.to);
  }

  /** Draws what it has at once, and again when the view has loaded. @param {number} from @param {number} to */
  async show(from, to) {
    this.from = from;
    this.to = Math.max(to, from + NARROWEST);
    this.wanted = Symbol();
    this.draw();
    if (this.loading) {
      return;
    }
    this.loading = true;
    this.element.ariaBusy = "true";
    try {
      for (let loaded; loaded !== this.wanted; this.draw()) {
        loaded = this.wanted;
        this.window = await this.load(this.from, this.to);
      }
    } finally {
      this.loading = false;
      this.element.ariaBusy = "false";
    }
  }

  /** @returns {Panel[]} */
  panels() {
    const { window, columns } = this;
    const lines = [{ label: "evidence", style: "evidence", series: window.evidence }];
    /** @type {Panel[]} */
    const panels = [
      {
        title: "Evidence",
        note: "",
        lines,
        rules: [
          [0, ""],
          [0.5, "caution"],
          [1, "alarm"],
        ],
        height: 110,
      },
    ];
    if (window.score && columns.severe) {
      const score = [{ label: "score", style: "evidence", series: window.score }];
      const stop = `stops above ${columns.severe}`;
      panels.push({ title: "Score", note: "", lines: score, rules: [[columns.severe, stop]], height: 110 });
    }
    let unexplained = false;
    for (const traces of window.signals) {
      const signal = columns.signals[traces.signal];
      panels.push(...(signal ? panelsOf(signal, traces, window) : []));
      unexplained ||= signal?.command === -1;
    }
    if (unexplained && window.commands.length > 0) {
      const commands = window.commands.map((series, k) => ({
        label: columns.commands[k] ?? "",
        style: `c${k % 4}`,
        series,
      }));
      panels.push({ title: "Commands", note: "", lines: commands.slice(0, 8), rules: [], height: 110 });
    }
    return panels;
  }

  draw() {
    if (this.stack.clientWidth > 0) {
      this.readers = [];
      this.stack.replaceChildren(...this.panels().map((panel) => this.figure(panel)));
      if (this.cursor !== undefined) {
        this.read(this.cursor);
      }
    }
  }

  /** Returns the heights that a panel needs in the view. @param {Panel} panel @returns {[number, number]} */
  range({ lines, rules }) {
    const { time } = this.window;
    const inView = (/** @type {number} */ k) => (time[k + 1] ?? Infinity) >= this.from && (time[k - 1] ?? 0) <= this.to;
    const heights = rules.map(([height]) => height);
    const shown = (/** @type {(number | null)[]} */ list) =>
      list.flatMap((y, k) => (y !== null && inView(k) ? [y] : []));
    for (const { series, mirrored } of lines) {
      const means = shown(series.mean);
      // The rarest extremes run off the chart, or one glitch would flatten a whole shift.
      const extremes = shown(series.low ?? []).concat(shown(series.high ?? []));
      const rare = Math.floor(RARE_SHARE * extremes.length);
      extremes.sort((a, b) => a - b);
      heights.push(
        ...means,
        ...(mirrored ? means.map((y) => -y) : []),
        ...extremes.slice(rare, extremes.length - rare),
      );
    }
    const [low, high] = heights.length > 0 ? [Math.min(...heights), Math.max(...heights)] : [0, 0];
    const margin = 0.08 * (high - low) || 0.1 * Math.abs(high) || 1;
    return [low - margin, high + margin];
  }

  /** @param {Panel} panel */
  figure(panel) {
    const width = this.stack.clientWidth;
    const bottom = panel.height - 18;
    const [low, high] = this.range(panel);
    const x = scale(this.from, this.to, 0, width - LEFT - RIGHT);
    const y = scale(low, high, bottom, 2);
    const plot = shape("svg", { x: LEFT, width: width - LEFT - RIGHT, height: bottom });
    for (const { start, end, kind } of this.run.events.filter((e) => e.end >= this.from && e.start <= this.to)) {
      const [left, right] = [Math.max(0, x(start)), Math.min(width, x(end))];
      plot.append(shape("rect", { class: `shade ${kind}`, x: left, width: Math.max(2, right - left), height: bottom }));
    }
    plot.append(...panel.lines.flatMap((line) => this.paths(line, x, y)));
    for (const [height, label] of panel.rules) {
      plot.append(shape("line", { class: label ? "rule" : "grid", x2: width, y1: y(height), y2: y(height) }));
      plot.append(shape("text", { class: "ruled", x: 4, y: y(height) + 11 }, label));
    }
    const cursor = shape("line", { class: "cursor", x1: -1, x2: -1, y2: bottom });
    plot.append(cursor);
    this.readers.push((k) => cursor.setAttribute("transform", `translate(${x(this.window.time[k] ?? 0) + 1})`));
    const svg = shape("svg", { width, height: panel.height, role: "img", "aria-label": panel.title });
    for (const height of ticks(low, high, 4)) {
      svg.append(shape("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(height), y2: y(height) }));
      svg.append(shape("text", { class: "height", x: LEFT - 6, y: y(height) + 4 }, round(height, 4)));
    }
    svg.append(plot, ...this.axis(width, (time) => LEFT + x(time), panel.height - 4));
    return element("figure", {}, this.caption(panel), svg);
  }

  /** @param {number} width @param {(time: number) => number} x @param {number} y */
  axis(width, x, y) {
    const { start } = this.run;
    const past = start ? (start / 1000 - 60 * new Date(start).getTimezoneOffset()) % 86400 : 0;
    const times = ticks(past + this.from, past + this.to, width / 130, CLOCK_STEPS).map((time) => time - past);
    const decimals = Math.max(0, Math.ceil(-Math.log10((times[1] ?? 1) - (times[0] ?? 0)) - 1e-6));
    const labels = times.filter((time) => x(time) < width - 25);
    return labels.map((time) => shape("text", { class: "time", x: x(time), y }, clockOf(start, time, decimals)));
  }

  /** @param {Panel} panel */
  caption({ title, note, lines }) {
    const legend = lines.map(({ label, style, series, mirrored }) => {
      const value = element("output");
      this.readers.push((k) => {
        const height = series.mean[k];
        value.textContent = typeof height === "number" ? `${mirrored ? "±" : ""}${round(height)}` : "";
      });
      return element("li", {}, element("i", { className: `line ${style}` }), label, value);
    });
    return element("figcaption", {}, element("b", {}, title), element("span", {}, note), element("ul", {}, ...legend));
  }

  /**
   * A line is its means, inside a pale band that reaches its extremes. It breaks at holes.
   * @param {Line} line @param {(time: number) => number} x @param {(height: number) => number} y
   */
  paths({ series, style, mirrored }, x, y) {
    const { time } = this.window;
    const steps = time.slice(1).map((at, k) => at - (time[k] ?? 0));
    const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1] ?? 0;
    /** @type {number[][]} */
    const pieces = [];
    series.mean.forEach((height, k) => {
      if (height !== null && (k === 0 || series.mean[k - 1] === null || (steps[k - 1] ?? 0) > Math.max(1, 5 * usual))) {
        pieces.push([]);
      }
      if (height !== null) {
        pieces.at(-1)?.push(k);
      }
    });
    const points = (/** @type {number[]} */ piece, /** @type {(number | null)[]} */ heights, sign = 1) =>
      piece.map((k) => `${x(time[k] ?? 0).toFixed(1)},${y(sign * (heights[k] ?? 0)).toFixed(1)}`).join("L");
    const band = (/** @type {(number | null)[]} */ top, /** @type {(number | null)[]} */ bottom, sign = 1) => {
      const outlines = pieces.map((piece) => `M${points(piece, top)}L${points(piece.toReversed(), bottom, sign)}Z`);
      return shape("path", { class: `band ${style}`, d: outlines.join("") });
    };
    if (mirrored) {
      return [band(series.mean, series.mean, -1)];
    }
    const line = shape("path", {
      class: `trace ${style}`,
      d: pieces.map((p) => `M${points(p, series.mean)}`).join(""),
    });
    if (series.low && series.high) {
      return [band(series.high, series.low), line];
    }
    const dots = pieces.flat().map((k) => `M${points([k], series.mean)}h0`);
    return x(usual) - x(0) > 12 ? [line, shape("path", { class: `dots ${style}`, d: dots.join("") })] : [line];
  }

  /** Shows the values nearest to a share of the view's width. @param {number} share */
  read(share) {
    this.cursor = share;
    const { time } = this.window;
    const wanted = this.from + share * (this.to - this.from);
    const distances = time.map((at) => Math.abs(at - wanted));
    const nearest = distances.indexOf(Math.min(...distances));
    this.moment.textContent = nearest < 0 ? "" : clockOf(this.run.start, time[nearest] ?? 0, 2);
    for (const reader of this.readers) {
      reader(nearest);
    }
  }
}
