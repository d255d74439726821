// A page is current, or says that it isn't. Idiomorph changes only what differs, so focus and selections stay.
import { one, sleep } from "./dom.js";

const PATIENCE = 3000; // ms that a reply may take before the page says so, and asks again
const page = one("#page");
const KEPT = ["tabindex", "aria-busy", "aria-pressed", "data-picked"]; // what the browser sets, and the server doesn't know
let asked = 0, answered = 0, shown = "", shownAt = new Date();

function warn(why) {
  const text = why && `${why}, so this page is as it was at ${shownAt.toLocaleTimeString("en-GB", { timeZoneName: "short" })}.`;
  Object.assign(one("#offline"), { textContent: text, hidden: !why });
}

function morph(html) {
  const fresh = one("#page", new DOMParser().parseFromString(html, "text/html"));
  const log = one("[data-tail]");
  const follows = log && log.scrollTop + log.clientHeight > log.scrollHeight - 40;
  const around = [];
  for (let node = document.activeElement; page.contains(node); node = node.parentElement) around.push(node);
  const beforeAttributeUpdated = (name, node) => !KEPT.includes(name) && !node.matches("#filters *, [form=filters], #zone, #zone *");
  // A log that is being read stays as it is once its beginning would drop off.
  const isHeld = log && !follows && log.firstChild?.textContent.slice(0, 200) !== one("#log", fresh)?.firstChild?.textContent.slice(0, 200);
  const beforeNodeMorphed = (node) => !node.matches?.(isHeld ? "#verdict, #log, #parts" : "#verdict");
  Idiomorph.morph(page, [...fresh.childNodes], { morphStyle: "innerHTML", callbacks: { beforeAttributeUpdated, beforeNodeMorphed } });
  if (follows || !log) one("[data-tail]")?.scrollTo(0, 1e9);
  if (around.length && !around[0].isConnected) {
    const nearest = around.find((node) => node.isConnected);
    nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("morphed"));
  return !isHeld;
}

export async function refresh() {
  if (!page.hasAttribute("data-live")) return;
  const mine = ++asked;
  const slow = setTimeout(() => mine > answered && warn("The server is slow to answer"), PATIENCE);
  const ask = { headers: { accept: "text/html" }, signal: AbortSignal.timeout(5 * PATIENCE) };
  const [status, html] = await fetch(location.href, ask)
    .then(async (response) => [response.status, await response.text()])
    .catch(() => [0]);
  clearTimeout(slow);
  if (mine < answered) return; // a later reply has overtaken it
  answered = mine;
  if (status === 401) return one("form[aria-busy]") || location.reload(); // Sign out is on its way to another page
  if (status !== 200) return warn({ 404: "What it shows is gone", 503: "The database doesn't answer" }[status] ?? "The server doesn't answer");
  [shown, shownAt] = [html === shown || morph(html) ? html : "", new Date()];
  warn("");
}

async function keepFresh() {
  for (let wait = 1000; ; ) {
    await sleep(wait);
    const began = performance.now();
    if (!document.hidden) await Promise.race([refresh().catch(() => warn("The page could not be updated")), sleep(PATIENCE)]);
    wait = Math.min(Math.max(1000, 5 * (performance.now() - began)), 2000);
  }
}

// The front page's verdict takes a whole plan, so it comes apart from the page, and less often the longer it takes.
async function keepVerdict(box) {
  for (let last; ; ) {
    const began = performance.now();
    const html = document.hidden ? last : await fetch(box.dataset.from).then((reply) => reply.ok && reply.text()).catch(() => null);
    if (html !== last) box.innerHTML = html || "It can't be told just now whether all is right.";
    last = html;
    await sleep(Math.max(2000, 10 * (performance.now() - began)));
  }
}
if (one("#verdict")) keepVerdict(one("#verdict"));

document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("pageshow", (event) => event.persisted && location.reload());
keepFresh();
