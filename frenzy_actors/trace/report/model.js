// The run's data, and what the reader has picked. The page's four scripts are joined into one module, in this order:
// model.js, cards.js, chart.js and main.js. Whatever came from the trace is only ever put into the page as text.

const data = JSON.parse(document.getElementById("data").textContent);

const NONE = [];

/** A row as chart.py writes it, with the defaults at its end left out. By index, since iterators are slower. */
function rowOf(fields, index) {
  const { 0: id, 1: lane, 2: text, 3: t = 0, 4: kind = "step", 5: other = null, 6: cause, 7: fate } = fields;
  const { 8: events = NONE, 9: site, 10: source, 11: marked = NONE, 12: values } = fields;
  return { id, lane, text, t, kind, other, cause, fate, events, site, source, marked, values, index };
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
const view = { selected: null, shown: rows, found: new Set(), lanes: null };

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
const verbOf = (row) => (["lost", "dropped"].includes(row.fate) ? "misses" : row.kind === "reply" ? "gets back" : "gets");
const effectsOf = (row) => rows.filter((each) => each.cause === row.id);
const toneOf = (row) => (causes.some((each) => each.id === row.id) ? "raced" : failingIds.has(row.id) ? "failing" : "");
const hueOf = (lane) => `hue${lane % 8}`;

/** The lanes with exactly this name, or else all whose names hold it. */
function lanesNamed(name) {
  const numbers = [...data.lanes.keys()];
  const exact = numbers.filter((lane) => data.lanes[lane] === name);
  const holding = (lane) => data.lanes[lane].toLowerCase().includes(name.toLowerCase());
  return new Set(exact.length ? exact : numbers.filter(holding));
}

function wordsOf(row) {
  const values = Object.entries(row.values ?? {}).flat();
  const parts = [data.lanes[row.lane], row.text, data.lanes[row.other], row.fate, row.site, ...row.events, ...values];
  return (row.words ??= parts.join(" ").toLowerCase());
}

function filterRows(laneName, search, onlyMatches) {
  const lanes = (view.lanes = laneName ? lanesNamed(laneName) : null);
  const kept = lanes ? rows.filter((row) => lanes.has(row.lane) || lanes.has(row.other)) : rows;
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = words.length ? kept.filter((row) => words.every((word) => wordsOf(row).includes(word))) : [];
  view.found = new Set(found);
  view.shown = onlyMatches && words.length ? found : kept;
}

const element = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}
