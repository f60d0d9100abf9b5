// One step in full: as a card in the answer, and in the panel beside the chart.

const MOST_CARDS = 3;
const MOST_MISHAPS = 3;
const MOST_EFFECTS = 6;

const who = (lane) => make("span", `who ${hueOf(lane)}`, data.lanes[lane]);

function titleOf(row) {
  if (row.kind === "waits" || row.kind === "crashes") return "The end";
  if (isGap(row)) return "A gap";
  return row.id.startsWith("s") ? `Step ${row.id.slice(1)}` : `Delivery ${row.id}`;
}

function linkTo(row, text) {
  return Object.assign(make("a", "", text), { href: `#${row.id}` });
}

function deed(row) {
  if (isGap(row)) return make("p", "deed", `${row.text}. A long run keeps the steps nearest to its race and its end.`);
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

function listing(row, most) {
  const source = data.sources[row.source];
  if (!source) return row.site && make("figure", "source", make("figcaption", "", row.site));
  const [shown, first] = linesAround(row, most);
  const indents = shown.map((tokens) => textOf(tokens).search(/\S/));
  const indent = Math.min(...indents.filter((each) => each >= 0));
  const lines = shown.map((tokens, index) => {
    const number = first + index;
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

/** A card for several rows has one line of source for each, or for each series of them at the same line. */
function card(some, tone, label) {
  const link = byId.has(some[0].id) && linkTo(some[0], titleOf(some[0]));
  const place = (row) => row && `${row.source} ${row.marked.at(-1)} ${row.site}`;
  const source = (row, next) => place(row) !== place(next) && listing(row, some.length > 1 ? 1 : CARD_LINES);
  const parts = some.flatMap((row, index) => [deed(row), eventList(row), source(row, some[index + 1])]);
  return make("article", `card ${tone}`, make("div", "label", label, link), ...parts);
}

/** A card for each of a few rows at which the run failed, or else one for all, with the ring if they go round. */
function failureCards() {
  const ring = element("ring").content.firstElementChild;
  const all = failing.filter((row) => !racedIds.includes(row.id) && (isMessage(row) || ring || !data.details.length));
  if (!all.length) return [];
  const label = data.is_loop ? "Repeats for ever" : ({ waits: "Left waiting", crashes: "The crash" }[all[0].kind] ?? "In the failure");
  if (!ring && !causes.length && all.length <= MOST_CARDS) return all.map((row) => card([row], "failing", label));
  const made = card(all.slice(0, data.most_listed), "failing", label);
  const rest = all.slice(data.most_listed);
  if (rest.length) {
    const text = `and ${rest.length.toLocaleString("en")} more`;
    made.append(make("p", "deed", byId.has(rest[0].id) ? linkTo(rest[0], `${text}, in the chart below`) : text));
  }
  if (ring) made.append(make("div", "round", ring, make("div", "listed", ...[...made.children].slice(1))));
  return [made];
}

function showAnswer() {
  element("answer").classList.toggle("failed", data.failed);
  element("facts").append(...data.facts.map((fact) => make("li", "", fact)));
  element("remarks").append(...data.remarks.map((remark) => make("p", "", remark)));
  if (data.details.length) element("remarks").append(make("pre", "", data.details.join("\n")));
  element("cards").append(
    ...mishaps.slice(0, MOST_MISHAPS).map((row) => card([row], "raced", row.fate[0].toUpperCase() + row.fate.slice(1))),
    ...race.map((row, side) => card([row], "raced", side % 2 === 0 ? "Went first" : row.id ? "Came too late" : "Too late to happen")),
    ...failureCards(),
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
  const isRenumbered = row.kind === "step" && row.number && !hasMessages && row.id !== `s${row.number}`;
  const note = !data.sources.length
    ? "For source and values, export it again with --system."
    : isRenumbered && `In frenzy trace show and why, this is s${row.number}.`;
  const hint = note && make("p", "empty", note);
  const parts = [label, deed(row), eventList(row), links(row), listing(row, PANEL_LINES), valueList(row), hint];
  panel.className = `panel ${toneOf(row)}`;
  panel.replaceChildren(...parts.filter(Boolean));
}
