// The run's data, and what the reader has picked. The page's five scripts are joined into one module, in this order:
// model.js, search.js, cards.js, chart.js and main.js. They only ever put the trace's words into the page as text.

const data = JSON.parse(document.getElementById("data").textContent);

const NONE = [];

/** A row as chart.py writes it, with the defaults at its end left out. By index, since iterators are slower. */
function rowOf(fields, index) {
  const { 0: id, 1: lane, 2: text, 3: t = 0, 4: kind = "step", 5: other = null, 6: cause, 7: fate } = fields;
  const { 8: events = NONE, 9: named = NONE, 10: site, 11: source, 12: marked = NONE, 13: values, 14: number } = fields;
  return { id, lane, text, t, kind, other, cause, fate, events, named, site, source, marked, values, number, index };
}

const rows = data.rows.map(rowOf);
const byId = new Map();
rows.forEach((row) => byId.set(row.id, row));
const race = data.race.map(rowOf);
const mishaps = data.mishaps.map(rowOf);
const causes = [...mishaps, ...race];
const failing = data.failing.map(rowOf);
const racedIds = race.map((row) => row.id);
const failingIds = new Set(failing.map((row) => row.id));

/** `shown` has the rows that pass the filters, in order, and `found` those of them that match the search. */
const view = { selected: null, shown: rows, found: new Set(), isNearMatch: false, lanes: null };

/** Where a row is among those shown, or else where it would go. */
function placeOf(row) {
  let [low, high] = [0, view.shown.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (view.shown[middle].index < row.index) low = middle + 1;
    else high = middle;
  }
  return low;
}

const isShown = (row) => view.shown[placeOf(row)] === row;
const isMessage = (row) => row.kind === "message" || row.kind === "reply";
const hasMessages = rows.some(isMessage);
const inChart = (some) => some.map((row) => byId.get(row.id)).filter(Boolean);
const isGap = (row) => row.kind === "gap";
const isMissed = (row) => row.fate === "lost" || row.fate === "dropped";
const verbOf = (row) => (isMissed(row) ? "misses" : row.kind === "reply" ? "gets back" : "gets");
const effectsOf = (row) => rows.filter((each) => each.cause === row.id);
const toneOf = (row) => (causes.some((each) => each.id === row.id) ? "raced" : failingIds.has(row.id) ? "failing" : "");
const tagOf = (row) => data.tags[row.id] ?? row.fate;
const hueOf = (lane) => `hue${lane % 8}`;

/** The lines of a row's source that the panel shows, and the fewer that a card does. */
const [PANEL_LINES, CARD_LINES] = [11, 7];

const textOf = (tokens = NONE) => tokens.map(([, text]) => text).join("");

/** At most `most` lines of a row's source, around the last that is marked, and the number of the first. */
function linesAround(row, most) {
  const source = data.sources[row.source];
  const focus = (row.marked.at(-1) ?? source.first) - source.first;
  const before = row.marked.length > 1 ? Math.max(0, most - 2) : most >> 1;
  const from = Math.max(0, Math.min(focus - before, source.lines.length - most));
  return [source.lines.slice(from, from + most), source.first + from];
}

const element = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}
