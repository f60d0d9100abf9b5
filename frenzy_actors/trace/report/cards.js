// One step in full: as a card in the answer, and in the panel beside the chart.

const CARD_LINES = 7;
const MOST_FAILING = 4;
const MOST_MISHAPS = 3;
const MOST_EFFECTS = 6;

const who = (lane) => make("span", `who ${hueOf(lane)}`, data.lanes[lane]);

function titleOf(row) {
  if (row.kind === "waits" || row.kind === "crashes") return "The end";
  return row.id.startsWith("s") ? `Step ${row.id.slice(1)}` : `Delivery ${row.id}`;
}

function linkTo(row, text) {
  return Object.assign(make("a", "", text), { href: `#${row.id}` });
}

function deed(row) {
  if (!isMessage(row)) return make("p", "deed", who(row.lane), " ", row.text);
  const from = row.other === null ? [] : [" from ", who(row.other)];
  return make("p", "deed", who(row.lane), ` ${verbOf(row)} `, make("code", "", row.text), ...from, row.fate && ` (${row.fate})`);
}

function eventList(row) {
  return row.events.length && make("ul", "events", ...row.events.map((event) => make("li", "", event)));
}

function valueList(row) {
  const pairs = Object.entries(row.values ?? {});
  const heading = data.values_are_before ? "Values as it begins" : "Values that it leaves";
  const cells = pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]);
  return cells.length && make("section", "held", make("h2", "", heading), make("dl", "values", ...cells));
}

function dedented(tokens, indent) {
  return tokens.map(([colour, text]) => {
    const rest = text.slice(Math.max(0, indent));
    indent -= text.length;
    return [colour, rest];
  });
}

/** At most `most` lines of a row's source, around the last that is marked. */
function listing(row, most) {
  const source = data.sources[row.source];
  if (!source) return row.site && make("figure", "source", make("figcaption", "", row.site));
  const focus = (row.marked.at(-1) ?? source.first) - source.first;
  const before = row.marked.length > 1 ? Math.max(0, most - 2) : most >> 1;
  const from = Math.max(0, Math.min(focus - before, source.lines.length - most));
  const shown = source.lines.slice(from, from + most);
  const indents = shown.map((tokens) => tokens.map(([, text]) => text).join("").search(/\S/));
  const indent = Math.min(...indents.filter((each) => each >= 0));
  const lines = shown.map((tokens, index) => {
    const number = source.first + from + index;
    const parts = dedented(tokens, indent).map(([colour, text]) => (colour ? make("span", colour, text) : text));
    const line = make("span", row.marked.includes(number) ? "code-line marked" : "code-line", make("span", "", ...parts));
    line.dataset.number = number;
    return line;
  });
  const site = row.site ?? source.file;
  const caption = make("figcaption", "", `${site.split(/[\\/]/).slice(-3).join("/")}, in ${source.title}`);
  caption.title = site;
  return make("figure", "source", caption, make("pre", "", make("code", "", ...lines)));
}

/** A card for several rows has one line of source for each. */
function card(some, tone, label) {
  const link = byId.has(some[0].id) && linkTo(some[0], titleOf(some[0]));
  const parts = some.flatMap((row) => [deed(row), eventList(row), listing(row, some.length > 1 ? 1 : CARD_LINES)]);
  return make("article", `card ${tone}`, make("div", "label", label, link), ...parts);
}

function showAnswer() {
  element("answer").classList.toggle("failed", data.failed);
  element("facts").append(...data.facts.map((fact) => make("li", "", fact)));
  element("remarks").append(...data.remarks.map((remark) => make("p", "", remark)));
  if (data.details.length) element("remarks").append(make("pre", "", data.details.join("\n")));
  const labels = { waits: "Left waiting", crashes: "The crash" };
  const others = failing.filter((row) => !racedIds.includes(row.id) && (isMessage(row) || !data.details.length));
  const last = others.slice(-MOST_FAILING);
  const groups = causes.length && last.length ? [last] : last.map((row) => [row]);
  element("cards").append(
    ...mishaps.slice(0, MOST_MISHAPS).map((row) => card([row], "raced", row.fate[0].toUpperCase() + row.fate.slice(1))),
    ...race.map((row, side) => card([row], "raced", !side ? "Went first" : row.id ? "Came too late" : "Too late to happen")),
    ...groups.map((some) => card(some, "failing", labels[some[0].kind] ?? "In the failure")),
  );
}

function links(row) {
  const link = (to) => linkTo(to, `${data.lanes[to.lane]}: ${to.text}`);
  const heading = (text, key) => make("span", "", make("kbd", "", key), ` ${text}`);
  const [cause, effects, parts] = [byId.get(row.cause), effectsOf(row), []];
  if (row.cause) parts.push(heading("Cause", "C"), cause ? link(cause) : `${row.cause} was left out of this report`);
  if (effects.length) parts.push(heading("Led to", "E"), ...effects.slice(0, MOST_EFFECTS).map(link));
  if (effects.length > MOST_EFFECTS) parts.push(linkTo(effects[MOST_EFFECTS], `and ${effects.length - MOST_EFFECTS} more`));
  return parts.length && make("nav", "links", ...parts);
}

function showStep(row) {
  const panel = element("step");
  if (!row) return panel.replaceChildren(make("p", "empty", "There is no step to show."));
  const label = make("div", "label", `${titleOf(row)}, at ${row.t.toFixed(3)} s`, linkTo(row, "Link"));
  const hint = !data.sources.length && make("p", "empty", "For source and values, export it again with --system.");
  const parts = [label, deed(row), eventList(row), links(row), listing(row, 11), valueList(row), hint];
  panel.className = `panel ${toneOf(row)}`;
  panel.replaceChildren(...parts.filter(Boolean));
}
