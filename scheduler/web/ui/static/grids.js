// A grid is one stop for the Tab key, and the arrow keys move inside it. On the calendar, a range can be picked.
import { all, on, one } from "./dom.js";
import { open } from "./forms.js";

const MARK = ":is(a, button).mark";
const CELL = ".calendar button.mark";
let anchor = null;
let dragging = false;

function prepare() {
  for (const grid of all("[data-arrows]")) {
    if (!one(".mark[tabindex='0']", grid)) all(MARK, grid).at(-1)?.setAttribute("tabindex", 0);
  }
}
prepare();
document.addEventListener("morphed", prepare);

on("focusin", `[data-arrows] ${MARK}`, (_, mark) => {
  for (const other of all(".mark[tabindex='0']", mark.closest("table"))) other.tabIndex = -1;
  mark.tabIndex = 0;
});

on("keydown", `[data-arrows] ${MARK}`, (event, mark) => {
  if (event.key === "Escape") return stopPicking();
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  let next;
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    const marks = all(MARK, mark.closest("table"));
    next = marks[marks.indexOf(mark) + step];
  } else {
    const away = (other) => Math.abs(other.parentElement.cellIndex - mark.parentElement.cellIndex);
    const rows = all("tr", mark.closest("table")).filter((row) => one(MARK, row));
    const row = rows[rows.indexOf(mark.closest("tr")) + step];
    next = row && all(MARK, row).sort((a, b) => away(a) - away(b))[0];
  }
  if (next && mark.matches(CELL) && !byTaps()) pick(event.shiftKey ? anchor ?? mark : null, next);
  next?.focus();
});

const backfills = () => one("#calendar").dataset.backfill; // none for a read-only token
const byTaps = () => one("#pick")?.ariaPressed === "true";
const picked = () => all(`${CELL}[data-picked]`);

function pick(from, to = from) {
  anchor = backfills() ? from : null;
  const cells = all(CELL);
  const [first, last] = [cells.indexOf(anchor), cells.indexOf(to)].sort((a, b) => a - b);
  cells.forEach((cell, index) => cell.toggleAttribute("data-picked", first >= 0 && first <= index && index <= last));
}

function stopPicking() {
  if (!one("#calendar")) return;
  pick(null);
  one("#pick")?.setAttribute("aria-pressed", false);
}

function backfillPicked() {
  const cells = picked().sort((a, b) => new Date(a.dataset.from) - new Date(b.dataset.from));
  if (cells.length) open(`${backfills()}?${new URLSearchParams({ from_date: cells[0].dataset.from, to_date: cells.at(-1).dataset.to })}`);
}

on("click", "#pick", (_, button) => {
  button.ariaPressed = String(!byTaps());
  pick(null);
});
on("mousedown", CELL, (event, cell) => {
  if (event.button || byTaps()) return;
  dragging = true;
  pick(event.shiftKey ? document.activeElement.closest(CELL) ?? cell : cell, cell);
});
on("mouseover", CELL, (_, cell) => dragging && pick(anchor, cell));
document.addEventListener("mouseup", () => {
  if (dragging && picked().length > 1) backfillPicked();
  dragging = false;
});

on("click", CELL, (event, cell) => {
  if (one("dialog").open) return;
  if (byTaps()) {
    if (!anchor) return pick(cell);
    pick(anchor, cell);
  } else if (picked().length < 2) {
    const { from, to, run } = cell.dataset;
    const { runs, closer } = cell.closest("table").dataset;
    const address = from !== to ? closer + encodeURIComponent(to) : run === undefined ? null : runs + from;
    pick(address && !event.shiftKey ? null : cell);
    if (address && !event.shiftKey) return location.assign(address);
  }
  backfillPicked();
});
one("dialog").addEventListener("close", stopPicking);
