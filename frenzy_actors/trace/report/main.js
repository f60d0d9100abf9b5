// What the keys, the buttons and the address do.

const [search, only, matches] = ["search", "only", "matches"].map(element);
const THEME_KEY = "frenzy-report-theme";

function showCount() {
  const number = (count) => count.toLocaleString("en");
  const match = view.found.has(view.selected) ? `${number([...view.found].indexOf(view.selected) + 1)} of ` : "";
  const where = view.isNearMatch && view.found.size ? " in values or nearby lines" : "";
  const found = search.value.trim() ? `${match}${number(view.found.size)} found${where} \u00b7 ` : "";
  const place = view.selected && isShown(view.selected) && number(placeOf(view.selected) + 1);
  element("count").value = found + (place ? `row ${place} of ${number(view.shown.length)}` : `${number(view.shown.length)} rows`);
}

const focusChart = () => scroller.focus({ preventScroll: true });

function applyFilters() {
  filterRows(only.value.trim(), search.value, matches.checked);
  view.allLanes = null;
}

function clearFilters() {
  search.value = only.value = "";
  applyFilters();
}

/**
 * `entry` is what becomes of the history. A jump adds to it, as a link does, so that Back undoes the jump. A step along
 * the chart replaces the latest entry. Null leaves the address and the page where they are.
 */
function select(row, entry = "pushState") {
  if (!row) return;
  if (!isShown(row)) clearFilters();
  view.selected = row;
  element("notice").textContent = "";
  showStep(row);
  showCount(); // first, since on a phone it may take a line from the chart
  scrollTo(row);
  if (!entry) return;
  element("run").scrollIntoView({ block: "nearest" });
  if (location.hash !== `#${row.id}`) history[entry](null, "", `#${row.id}`);
}

function refilter() {
  applyFilters();
  const from = view.selected?.index ?? 0;
  const found = [...view.found];
  const nearest = view.shown[Math.min(placeOf(view.selected ?? { index: 0 }), view.shown.length - 1)];
  select(found.find((row) => row.index >= from) ?? found[0] ?? nearest, "replaceState");
  drawChart();
  showCount();
}

function stepBy(count) {
  const place = placeOf(view.selected ?? { index: 0 }) + count;
  select(view.shown[Math.max(0, Math.min(view.shown.length - 1, place))], Number.isFinite(count) ? "replaceState" : "pushState");
}

/** The next of some rows, going round at the end. */
function cycle(some, way = 1) {
  const ordered = way > 0 ? some : some.toReversed();
  select(ordered.find((row) => (row.index - view.selected.index) * way > 0) ?? ordered[0]);
}

const failureRows = data.failed && !failing.length ? rows.slice(-1) : inChart(failing);

function showOnly(lane) {
  only.value = only.value === data.lanes[lane] ? "" : data.lanes[lane];
  refilter();
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, root.theme));
}

/** A browser may refuse its storage to a file. The theme then lasts until the page is loaded again. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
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
    focusChart();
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
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || element("keys").open) return;
  const key = event.key.toLowerCase();
  const typing = event.target === search || event.target === only;
  const enter = event.target === only ? focusChart : KEYS[event.shiftKey ? "p" : "n"];
  const typingKeys = { escape: KEYS.escape, enter };
  const action = typing ? typingKeys[key] : (KEYS[key] ?? (event.target === scroller && CHART_KEYS[key]));
  if (!action) return;
  event.preventDefault();
  const focused = document.activeElement;
  action();
  if (!typing && key !== "/" && key !== "?" && (focused === document.body || !focused.isConnected)) focusChart();
}

/** Show the step that the address names. With none, or one that is not here, show where the answer begins. */
function followAddress() {
  const id = location.hash.slice(1);
  const linked = byId.get(id);
  select(linked ?? inChart(causes)[0] ?? (data.is_loop ? failureRows[0] : failureRows.at(-1)) ?? rows[0], null);
  if (id && !linked) {
    const instead = view.selected ? ` This is ${titleOf(view.selected).toLowerCase()} instead.` : "";
    element("notice").textContent = `The link names step ${id}, which is not in this report.${instead}`;
  }
  if (id) element("run").scrollIntoView({ block: "nearest" });
}

const BUTTONS = { back: "k", forward: "j", "to-race": "r", "to-failure": "f", theme: "t", help: "?" };
for (const [id, key] of Object.entries(BUTTONS)) element(id).addEventListener("click", KEYS[key]);
for (const input of [search, only, matches]) input.addEventListener("input", refilter);
addEventListener("keydown", onKey);
addEventListener("hashchange", () => {
  followAddress();
  if (document.activeElement === document.body) focusChart(); // the link that had the focus is gone
});
element("cards").addEventListener("click", (event) => event.target.hash === location.hash && followAddress());
element("heads").addEventListener("click", (event) => event.target.value && showOnly(Number(event.target.value)));
scroller.addEventListener("click", (event) => select(byId.get(event.target.closest(".row")?.dataset.step)));
scroller.addEventListener("scroll", drawChart);
new ResizeObserver(drawChart).observe(scroller);

document.documentElement.dataset.theme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
element("run").style.setProperty("--rows", rows.length);
element("lanes").append(...data.lanes.slice(0, 500).map((name) => new Option(name)));
element("to-race").hidden = !inChart(causes).length;
element("to-failure").hidden = !failureRows.length;
showAnswer();
showStep(null);
showCount();
followAddress();
