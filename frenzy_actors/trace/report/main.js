// What the keys, the buttons and the address do.

const [search, only, matches] = ["search", "only", "matches"].map(element);

function showCount() {
  const number = (count) => count.toLocaleString("en");
  const found = search.value.trim() ? `${number(view.found.size)} found \u00b7 ` : "";
  const place = view.selected && isShown(view.selected) ? `${number(placeOf(view.selected) + 1)} of ` : "";
  element("count").value = `${found}${place}${number(view.shown.length)}`;
}

function applyFilters() {
  filterRows(only.value.trim(), search.value, matches.checked);
  view.allLanes = null;
}

function clearFilters() {
  search.value = only.value = "";
  applyFilters();
}

/** `linked` is false for what the reader did not ask for, which leaves the address and the page where they are. */
function select(row, linked = true) {
  if (!row) return;
  if (!isShown(row)) clearFilters();
  view.selected = row;
  showStep(row);
  scrollTo(row);
  showCount();
  if (linked) {
    history.replaceState(null, "", `#${row.id}`);
    element("run").scrollIntoView({ block: "nearest" });
  }
}

function refilter() {
  applyFilters();
  const from = view.selected?.index ?? 0;
  const found = [...view.found];
  const nearest = view.shown[Math.min(placeOf(view.selected ?? { index: 0 }), view.shown.length - 1)];
  select(found.find((row) => row.index >= from) ?? found[0] ?? nearest);
  drawChart();
  showCount();
}

function stepBy(count) {
  select(view.shown[Math.max(0, Math.min(view.shown.length - 1, placeOf(view.selected ?? { index: 0 }) + count))]);
}

/** The next of some rows, going round at the end. */
function cycle(some, way = 1) {
  const ordered = way > 0 ? some : some.toReversed();
  select(ordered.find((row) => (row.index - view.selected.index) * way > 0) ?? ordered[0]);
}

const inChart = (some) => some.map((row) => byId.get(row.id)).filter(Boolean);
const failureRows = data.failed && !failing.length ? rows.slice(-1) : inChart(failing);

function showOnly(lane) {
  only.value = only.value === data.lanes[lane] ? "" : data.lanes[lane];
  refilter();
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

const KEYS = {
  arrowleft: () => stepBy(-1),
  arrowright: () => stepBy(1),
  k: () => stepBy(-1),
  j: () => stepBy(1),
  home: () => stepBy(-Infinity),
  end: () => stepBy(Infinity),
  c: () => select(byId.get(view.selected?.cause)),
  e: () => view.selected && select(effectsOf(view.selected)[0]),
  r: () => cycle(inChart(causes)),
  f: () => cycle(failureRows),
  n: () => cycle([...view.found]),
  p: () => cycle([...view.found], -1),
  o: () => view.selected && showOnly(view.selected.lane),
  t: switchTheme,
  "/": () => search.select(),
  "?": () => element("keys").showModal(),
  escape: () => {
    clearFilters();
    refilter();
    scroller.focus({ preventScroll: true });
  },
};
// Elsewhere these scroll the page or the panel.
const CHART_KEYS = {
  arrowup: () => stepBy(-1),
  arrowdown: () => stepBy(1),
  pageup: () => stepBy(1 - Math.floor(scroller.clientHeight / ROW)),
  pagedown: () => stepBy(Math.floor(scroller.clientHeight / ROW) - 1),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || element("keys").open) return;
  const key = event.key.toLowerCase();
  const typing = event.target === search || event.target === only;
  const typingKeys = { escape: KEYS.escape, enter: () => scroller.focus({ preventScroll: true }) };
  const action = typing ? typingKeys[key] : (KEYS[key] ?? (event.target === scroller && CHART_KEYS[key]));
  if (!action) return;
  event.preventDefault();
  const focused = document.activeElement;
  action();
  if (!typing && key !== "/" && key !== "?" && (focused === document.body || !focused.isConnected)) scroller.focus({ preventScroll: true });
}

const linkedRow = () => byId.get(location.hash.slice(1));

const BUTTONS = { back: "k", forward: "j", "to-race": "r", "to-failure": "f", theme: "t", help: "?" };
for (const [id, key] of Object.entries(BUTTONS)) element(id).addEventListener("click", KEYS[key]);
for (const input of [search, only, matches]) input.addEventListener("input", refilter);
addEventListener("keydown", onKey);
addEventListener("hashchange", () => select(linkedRow()));
element("cards").addEventListener("click", (event) => event.target.hash === location.hash && select(linkedRow()));
element("heads").addEventListener("click", (event) => event.target.value && showOnly(Number(event.target.value)));
scroller.addEventListener("click", (event) => select(byId.get(event.target.closest(".row")?.dataset.step)));
scroller.addEventListener("scroll", drawChart);
new ResizeObserver(drawChart).observe(scroller);

element("run").style.setProperty("--rows", rows.length);
element("lanes").append(...data.lanes.slice(0, 500).map((name) => new Option(name)));
element("to-race").hidden = !inChart(causes).length;
element("to-failure").hidden = !failureRows.length;
showAnswer();
showStep(null);
showCount();
select(linkedRow() ?? inChart(causes)[0] ?? failureRows.at(-1) ?? rows[0], Boolean(linkedRow()));
