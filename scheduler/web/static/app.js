// The server renders everything. This keeps a page fresh, sends its forms, and lets a range be picked.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const on = (event, selector, handle) =>
  document.addEventListener(event, (e) => e.target.closest?.(selector) && handle(e, e.target.closest(selector)));
const post = (url, data, signal) => fetch(url, { method: "POST", body: new URLSearchParams(data), signal });
const FOCUSABLE = "a, button, [tabindex]";

// Each region marked data-live is replaced when the server renders it differently.

const rendered = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));
let latest = 0;

async function refresh() {
  const mine = ++latest;
  const response = await fetch(location.href, { headers: { accept: "text/html" } }).catch(() => null);
  if (response?.status === 401) return location.reload();
  one("#offline").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of mine === latest ? all("[data-live]", page) : []) {
    const region = document.getElementById(fresh.id);
    const inUse = region && (one(".picked", region) || getSelection().type === "Range" && getSelection().containsNode(region, true));
    if (!region || inUse || rendered.get(fresh.id) === fresh.innerHTML) continue;
    rendered.set(fresh.id, fresh.innerHTML);
    const { id } = document.activeElement;
    const focused = all(FOCUSABLE, region).indexOf(document.activeElement);
    const scrolled = all(".scroll", region).map((box) => box.scrollLeft);
    region.replaceChildren(...fresh.childNodes);
    all(".scroll", region).forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
    prepareGrids(region);
    if (focused >= 0) (id ? document.getElementById(id) : all(FOCUSABLE, region)[focused])?.focus({ preventScroll: true });
  }
}

async function keepFresh() {
  for (let wait = 1000; ; ) {
    await sleep(wait);
    const began = performance.now();
    if (!document.hidden && !one("dialog[open]")) await refresh().catch(() => {});
    wait = Math.max(1500, 10 * (performance.now() - began));
  }
}

// Forms and dialogs

let toastEnds;
function toast(text) {
  Object.assign(one("#toast"), { textContent: text, hidden: !text });
  clearTimeout(toastEnds);
  toastEnds = setTimeout(() => (one("#toast").hidden = true), 4000 + 40 * text.length);
}

on("submit", "form[method=post]", async (event, form) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  const data = new FormData(form, event.submitter);
  form.ariaBusy = "true";
  const answer = await post(form.action, data)
    .then((response) => response.json())
    .catch(() => ({ detail: "The server didn't answer. Check whether the change was made." }));
  form.ariaBusy = null;
  const alert = one("[role=alert].danger:not(#preview *)", form);
  if (alert) Object.assign(alert, { textContent: answer.detail ?? "", hidden: !answer.detail });
  if (answer.detail) return alert || toast(answer.detail);
  if (answer.reload) return location.pathname === "/login" ? location.assign("/") : location.reload();
  if (answer.go) return location.assign(answer.go);
  form.closest("dialog")?.close();
  toast(answer.notes.join("\n"));
  refresh();
});

function open(id) {
  const dialog = document.getElementById(id);
  one("[role=alert]", dialog).hidden = true;
  dialog.showModal();
  if (id === "backfill") preview(0);
}

on("click", "[data-open]", (_, button) => open(button.dataset.open));
on("click", "[data-close]", (_, button) => button.closest("dialog").close());
on("click", "[data-copy]", async (_, button) => {
  getSelection().selectAllChildren(button.previousElementSibling);
  await navigator.clipboard?.writeText(button.previousElementSibling.textContent); // there is none over plain HTTP
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
});

let previewing;
async function preview(delay) {
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  const form = one("#backfill form");
  await sleep(delay);
  try {
    const response = await post(`${form.action}/preview`, new FormData(form), signal);
    if (response.ok) one("#preview").innerHTML = await response.text(); // escaped by the server
    else one("#preview").textContent = (await response.json()).detail;
  } catch {
    if (!signal.aborted) one("#preview").textContent = "The server didn't answer.";
  }
}
on("input", "#backfill form", () => preview(200));

// A grid is one stop for the Tab key, and the arrow keys move inside it.

function prepareGrids(root) {
  for (const grid of all("[data-arrows]", root)) {
    all(".mark", grid).forEach((mark, index, marks) => (mark.tabIndex = index === marks.length - 1 ? 0 : -1));
  }
}

on("focusin", "[data-arrows] .mark", (_, mark) => {
  one(".mark[tabindex='0']", mark.closest("table")).tabIndex = -1;
  mark.tabIndex = 0;
});

on("keydown", "[data-arrows] .mark", (event, mark) => {
  if (event.key === "Escape") return pick(null);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  let next;
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    const marks = all(".mark", mark.closest("table"));
    next = marks[marks.indexOf(mark) + step];
  } else {
    const away = (other) => Math.abs(other.parentElement.cellIndex - mark.parentElement.cellIndex);
    const row = mark.closest("table").rows[mark.closest("tr").rowIndex + step];
    next = row && all(".mark", row).sort((a, b) => away(a) - away(b))[0];
  }
  if (next && mark.dataset.from) pick(event.shiftKey ? anchor ?? mark : null, next);
  next?.focus();
});

// Picking a range on the calendar

let anchor = null;
let dragging = false;

function pick(from, to = from) {
  anchor = from;
  const cells = all(".calendar .mark");
  const [first, last] = [cells.indexOf(from), cells.indexOf(to)].sort((a, b) => a - b);
  cells.forEach((cell, index) => cell.classList.toggle("picked", first >= 0 && first <= index && index <= last));
}

function backfillPicked() {
  const cells = all(".calendar .picked");
  const { elements } = one("#backfill form");
  const short = (instant) => instant.replace("+00:00", "").replace(/(T\d\d:\d\d):00$/, "$1");
  elements.from_date.value = short(cells[0].dataset.from);
  elements.to_date.value = short(cells.at(-1).dataset.to);
  open("backfill");
}

on("mousedown", ".calendar .mark", (event, cell) => {
  if (event.button) return;
  dragging = true;
  pick(event.shiftKey ? document.activeElement.closest(".calendar .mark") ?? cell : cell, cell);
});
on("mouseover", ".calendar .mark", (_, cell) => dragging && pick(anchor, cell));
document.addEventListener("mouseup", () => {
  if (dragging && all(".calendar .picked").length > 1) backfillPicked();
  dragging = false;
});
on("click", ".calendar .mark", (event, cell) => {
  if (one("dialog[open]")) return;
  if (all(".calendar .picked").length < 2) {
    if (cell.dataset.go && !event.shiftKey) return pick(null), location.assign(cell.dataset.go);
    pick(cell);
  }
  backfillPicked();
});
one("#backfill")?.addEventListener("close", () => pick(null));

// Following a log

async function follow(log) {
  for (let end = Number(log.dataset.end), more = true, wait = 500; more; ) {
    await sleep(wait);
    const piece = await fetch(`${log.dataset.follow}&start=${end}`)
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    wait = piece?.end < piece?.size - 3 ? 0 : 500;
    if (!piece) continue;
    const atEnd = log.scrollTop + log.clientHeight > log.scrollHeight - 40;
    if (piece.start > end) log.append(`\n[${piece.start - end} bytes passed over, to keep up]\n`);
    if (piece.text) log.append(piece.text);
    while (log.childNodes.length > 1 && log.textContent.length > 1e6) log.firstChild.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
    [end, more] = [piece.end, piece.running || piece.end < piece.size];
  }
}

prepareGrids(document);
for (const box of all("[data-from-end]")) box.scrollLeft = box.scrollWidth;
for (const log of all("[data-tail]")) log.scrollTop = log.scrollHeight;
for (const log of all("[data-follow]")) follow(log);
if (rendered.size) keepFresh();
