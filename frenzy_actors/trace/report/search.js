// Which rows the filter keeps, and which of those the search finds.

/** Whether a text holds a word. A number counts only whole, so that enemy-4 is not enemy-40. */
function matcher(word) {
  const plain = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(`${/^\d/.test(word) ? "(?<!\\d)" : ""}${plain}${/\d$/.test(word) ? "(?!\\d)" : ""}`, "i");
  return (text) => pattern.test(text);
}

/** The lanes with exactly this name or label, or else all whose names hold it. */
function lanesNamed(name) {
  const numbers = [...data.lanes.keys()];
  const labelled = Object.hasOwn(data.labels, name) ? data.labels[name] : [];
  const exact = [...numbers.filter((lane) => data.lanes[lane] === name), ...labelled];
  const holds = matcher(name);
  return new Set(exact.length ? exact : numbers.filter((lane) => holds(data.lanes[lane])));
}

/** What a step did and where: its row, and the lines that it ran. */
function ownWords(row) {
  if (isGap(row)) return row.text;
  const source = data.sources[row.source];
  const ran = source ? row.marked.map((n) => `${source.file}:${n} ${textOf(source.lines[n - source.first])}`) : NONE;
  const deed = [data.lanes[row.lane], isMessage(row) && verbOf(row), row.text, isMessage(row) && data.lanes[row.other]];
  const parts = [...deed, row.fate, tagOf(row), ...row.events, row.site, source?.file, source?.title, ...ran];
  return parts.filter(Boolean).join(" ");
}

/** The rest of its panel: the lines around, and the values that differ from those at its lane's step before. */
function nearWords(row) {
  const changed = Object.entries(row.values ?? {}).filter(([name, value]) => value !== row.before?.[name]);
  const around = data.sources[row.source] ? linesAround(row, PANEL_LINES)[0].map(textOf) : NONE;
  return [...changed.flat(), ...around].join(" ");
}

const latestValues = [];
for (const row of rows.filter((each) => each.values)) {
  row.before = latestValues[row.lane];
  latestValues[row.lane] = row.values;
}

function filterRows(laneName, search, onlyMatches) {
  const lanes = (view.lanes = laneName ? lanesNamed(laneName) : null);
  const concerns = (row) => lanes.has(row.lane) || lanes.has(row.other) || row.named.some((lane) => lanes.has(lane));
  const kept = lanes ? rows.filter((row) => (isGap(row) ? lanes.size : concerns(row))) : rows;
  const words = search.split(/\s+/).filter(Boolean).map(matcher);
  const holdsAll = (text) => words.every((isIn) => isIn(text));
  let found = words.length ? kept.filter((row) => holdsAll((row.words ??= ownWords(row)))) : [];
  view.isNearMatch = words.length > 0 && !found.length;
  if (view.isNearMatch) found = kept.filter((row) => holdsAll(`${row.words} ${(row.near ??= nearWords(row))}`));
  view.found = new Set(found);
  view.shown = onlyMatches && words.length ? found : kept;
}
