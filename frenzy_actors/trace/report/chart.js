// The chart: a column for each actor or thread, and a row for each step. Only the rows in view are in the page.
//
// In a run of threads, a step's text stands in its own column. Where it would hide the arrows of messages, or has no
// room, the columns close up at the left and the texts stand beside them. With more actors than fit even so, the
// columns are those of the rows in view.

const ROW = 32;
const [WIDE_COLUMN, WIDEST_COLUMN, NARROW_COLUMN, NARROWEST_COLUMN] = [110, 300, 110, 13];
const MOST_COLUMNS = 20;
/** An arrow from further up than this many rows is drawn as a stub, or it would hide whose it is. */
const LONGEST_ARROW = 30;
const LONGEST_ID = Math.max(2, ...rows.slice(-100).map((row) => row.id.length));
const loopRows = data.is_loop ? inChart(failing) : [];
const scroller = element("steps");
let columns = [];

function drawn(tag, className, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function lanesIn(some) {
  const lanes = new Set();
  some.forEach((row) => isGap(row) || lanes.add(row.lane).add(row.other ?? row.lane));
  return lanes;
}

/** A lane keeps its column for as long as it stays in view, so that scrolling moves little. */
function columnsFor(inView, most) {
  view.allLanes ??= [...lanesIn(view.shown)].sort((a, b) => a - b);
  if (view.allLanes.length <= most) return view.allLanes;
  const wanted = new Set([...lanesIn([view.selected ?? [], inView].flat())].slice(0, most));
  const kept = Array.from({ length: most }, (_, index) => (wanted.delete(columns[index]) ? columns[index] : null));
  const newcomers = [...wanted];
  return kept.map((lane) => lane ?? newcomers.shift() ?? null);
}

function layOut(inView) {
  const width = scroller.clientWidth;
  const gutter = 34 + 7.3 * LONGEST_ID + (loopRows.length ? 8 : 0);
  const room = (width - gutter) * (width < 500 ? 0.3 : 0.48);
  columns = columnsFor(inView, Math.max(2, Math.min(MOST_COLUMNS, Math.floor(room / NARROWEST_COLUMN))));
  const wideStep = Math.min(WIDEST_COLUMN, (width - gutter - 370) / Math.max(1, columns.length - 1));
  const narrow = hasMessages || wideStep < WIDE_COLUMN;
  const step = narrow ? Math.min(NARROW_COLUMN, room / Math.max(1, columns.length - 0.6)) : wideStep;
  const xs = new Map(columns.flatMap((lane, index) => (lane === null ? [] : [[lane, gutter + index * step]])));
  const longest = Math.max(...[...xs.keys()].map((lane) => data.lanes[lane].length));
  const slanted = step < Math.min(NARROW_COLUMN, 18 + 8 * longest);
  return { narrow, slanted, step, xs, width, words: gutter + (columns.length - 1) * step + 22 };
}

function drawHeads({ slanted, step, xs, width }) {
  const key = JSON.stringify([slanted, [...xs]]);
  const heads = element("heads");
  if (heads.dataset.key !== key) {
    const focused = heads.querySelector(":focus")?.value;
    heads.dataset.key = key;
    heads.replaceChildren(
      ...[...xs].map(([lane, x], index) => {
        const head = Object.assign(make("button", hueOf(lane), data.lanes[lane]), { title: data.lanes[lane], value: lane });
        head.style.left = `${slanted ? x - 2 : x - 13}px`;
        head.style.maxWidth = `${slanted ? 76 : index === xs.size - 1 ? width - x : step - 3}px`;
        return head;
      }),
    );
    if (focused) ([...heads.children].find((head) => head.value === focused) ?? scroller).focus({ preventScroll: true });
  }
  for (const head of heads.children) head.ariaPressed = Boolean(view.lanes?.has(Number(head.value)));
}

function partsOf(row, { narrow, xs, words }) {
  const tag = tagOf(row);
  const more = row.events.length ? `\u21d2 ${row.events.join(", ")}` : !narrow && !isMessage(row) && row.site?.split(/[\\/]/).at(-1);
  const id = make("span", "id", row.id[0] === "e" ? "end" : row.id);
  id.style.width = `${narrow ? words : xs.get(row.lane) + 10}px`;
  const verb = isMessage(row) && make("span", isMissed(row) ? "verb missed" : "verb", `${verbOf(row)} `);
  const pill = make("span", `pill ${hueOf(row.lane)}`, narrow && who(row.lane), verb, row.text, more && make("span", "more", more));
  return [id, make("span", "words", pill, tag && make("span", tag === "dropped" ? "tag faint" : "tag", tag))];
}

function drawRow(row, place, layout) {
  const parts = isGap(row) ? [make("span", "gap", row.text)] : partsOf(row, layout);
  const made = make("div", `row ${toneOf(row)} ${view.found.has(row) ? "found" : ""}`, ...parts);
  const label = `${titleOf(row)}: ${deed(row).textContent}${tagOf(row) ? `, ${tagOf(row)}` : ""}`;
  Object.assign(made, { id: `row-${row.id}`, role: "option", ariaSelected: row === view.selected });
  Object.assign(made, { ariaLabel: label, ariaPosInSet: place + 1, ariaSetSize: view.shown.length });
  made.style.top = `${place * ROW}px`;
  made.dataset.step = row.id;
  return made;
}

function arrow([x1, y1], [x2, y2], className) {
  const loops = x1 === x2;
  const [fromX, fromY] = loops ? [x2 - 24, y2 - 8] : [x1, y1];
  const angle = Math.atan2(y2 - fromY, x2 - fromX);
  const back = (length, turn = 0) => `${x2 - length * Math.cos(angle) + turn * Math.sin(angle)} ${y2 - length * Math.sin(angle) - turn * Math.cos(angle)}`;
  const line = loops ? `C${x1 - 24} ${y1 + 4} ${fromX} ${fromY} ${back(11)}` : `L${back(11)}`;
  const head = drawn("path", "head", { d: `M${back(7)}L${back(13, 2.6)}L${back(13, -2.6)}Z` });
  return drawn("g", `arrow ${className}`, {}, drawn("path", "", { d: `M${x1} ${y1}${line}` }), head);
}

/** The arrow into a row, or for a wait, the one from it to whoever it waits for. */
function arrowOf(row, y, { narrow, xs }, yOf) {
  const [x, otherX] = [xs.get(row.lane), xs.get(row.other)];
  if (x === undefined || otherX === undefined) return [];
  if (row.kind === "waits") {
    const under = narrow ? y : y + ROW / 2; // it passes under its own text
    const made = arrow([x, under], [otherX + Math.sign(otherX - x) * 5, under], "lit bad");
    made.append(drawn("path", "", { d: `M${x} ${y}V${under + 1}` }));
    return made;
  }
  const cause = byId.get(row.cause);
  const sent = cause?.lane === row.other && isShown(cause) ? yOf(placeOf(cause)) : -Infinity;
  const from = y - sent <= LONGEST_ARROW * ROW ? sent : y - ROW * 0.55;
  const lit = row === view.selected || (cause && cause === view.selected);
  const style = [hueOf(row.other), lit && "lit", (isMissed(row) || row.kind !== "message") && "dashed", row.fate === "lost" && "bad", row.fate === "dropped" && !lit && "faint"];
  return arrow([otherX, from], [x, y], style.filter(Boolean).join(" "));
}

/** The arrow from a livelock's last delivery back to its first, to the left of the lanes. */
function loopArrow({ xs }, yOf, height) {
  const looped = view.shown.slice(placeOf(loopRows[0]), placeOf({ index: loopRows.at(-1).index + 1 }));
  if (!looped.length) return [];
  const within = (y) => Math.max(-ROW, Math.min(height + ROW, y));
  const [top, bottom] = [within(yOf(placeOf(looped[0])) - 9), within(yOf(placeOf(looped.at(-1))) + 9)];
  const x = Math.min(...xs.values()) - 4;
  const line = drawn("path", "", { d: `M${x} ${bottom}h-9q-5 0 -5 -5V${top + 5}q0 -5 5 -5h3` });
  return [drawn("g", "arrow lit bad loop", {}, line, drawn("path", "head", { d: `M${x} ${top}l-6 -2.6v5.2Z` }))];
}

function drawChart() {
  element("length").style.height = `${view.shown.length * ROW + 8}px`;
  const first = Math.max(0, Math.floor(scroller.scrollTop / ROW));
  const inView = view.shown.slice(first, first + Math.ceil(scroller.clientHeight / ROW) + 1);
  const layout = layOut(inView);
  const yOf = (place) => (place - first + 0.5) * ROW;
  const height = Math.min(scroller.clientHeight + ROW, element("length").offsetHeight - first * ROW);
  const lanes = [...layout.xs].map(([lane, x]) => drawn("path", `lane ${hueOf(lane)}`, { d: `M${x} 0V${height}` }));
  // Mail that sets out in view may arrive below it.
  const ids = new Set(inView.map((row) => row.id));
  const arrows = view.shown.slice(first, first + inView.length + LONGEST_ARROW).flatMap((row, index) =>
    index < inView.length || ids.has(row.cause) ? arrowOf(row, yOf(first + index), layout, yOf) : [],
  );
  const dots = inView.flatMap((row, index) => {
    const style = `dot ${hueOf(row.lane)} ${row.fate === "dropped" ? "hollow" : row.fate || row.id[0] === "e" ? "bad hollow" : ""}`;
    return layout.xs.has(row.lane) && !isGap(row) ? drawn("circle", style, { cx: layout.xs.get(row.lane), cy: yOf(first + index), r: 5 }) : [];
  });
  scroller.parentElement.classList.toggle("narrow", layout.narrow);
  scroller.parentElement.classList.toggle("slanted", layout.slanted);
  drawHeads(layout);
  Object.assign(element("wires").style, { top: `${first * ROW}px`, height: `${height}px` });
  element("wires").replaceChildren(...lanes, ...arrows, ...dots, ...(loopRows.length ? loopArrow(layout, yOf, height) : []));
  element("rows").replaceChildren(...inView.map((row, index) => drawRow(row, first + index, layout)));
  if (!inView.length) element("rows").append(make("p", "empty", rows.length ? "No step matches. Esc shows all." : "This run has no step to show."));
  scroller.setAttribute("aria-activedescendant", inView.includes(view.selected) ? `row-${view.selected.id}` : "");
}

/** Scroll as little as is needed for a near row, and put a far one in the middle. */
function scrollTo(row) {
  drawChart();
  const [top, height, now] = [placeOf(row) * ROW, scroller.clientHeight, scroller.scrollTop];
  const far = top < now - 2 * ROW || top > now + height + ROW;
  scroller.scrollTop = far ? top - height / 2 : Math.min(Math.max(now, top + 2 * ROW - height), top - ROW);
  drawChart();
}
