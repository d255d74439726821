// Dialogs and forms. Each acts once, and on what it showed. All HTML here comes escaped from the server.
import { on, one, root, sleep } from "./dom.js";
import { refresh } from "./fresh.js";

const dialog = one("dialog");
const post = (url, data, signal) => fetch(url, { method: "POST", body: new URLSearchParams(data), signal });
const SILENCE = "The server didn't answer.";

// The second click of a double click, or a key that is held, must not press what has just appeared.
let settled;
function settle() {
  document.body.classList.add("settling");
  clearTimeout(settled);
  settled = setTimeout(() => document.body.classList.remove("settling"), 500);
}
settle();
on("keydown", "body", (event) => {
  const presses = event.key === "Enter" || (event.key === " " && event.target.matches("button"));
  if (event.repeat && presses && !event.target.matches("textarea")) event.preventDefault();
});

let toastEnds;
function toast(html) {
  Object.assign(one("#toast"), { innerHTML: html, hidden: !html });
  clearTimeout(toastEnds);
  toastEnds = setTimeout(() => (one("#toast").hidden = true), 5000 + 50 * one("#toast").textContent.length);
}

function refuse(form, html) {
  const alert = one("[role=alert]", form);
  if (alert) Object.assign(alert, { innerHTML: html, hidden: !html });
  else toast(html);
}

async function fragment(response) {
  return response.ok ? response.text() : `<p class="notice danger">${(await response.json()).html}</p>`;
}

let loading;
export async function open(url) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const bare = (html) => `<div class="sheet">${html}<footer><button type="button" data-close>Close</button></footer></div>`;
  dialog.innerHTML = bare('<h2 id="dialog-title" tabindex="-1">Loading…</h2>');
  if (!dialog.open) dialog.showModal();
  one("#dialog-title").focus();
  settle();
  const html = await fetch(url, { signal })
    .then(async (response) => (response.ok ? response.text() : bare(await fragment(response))))
    .catch(() => bare(`<p class="notice danger">${SILENCE}</p>`));
  if (signal.aborted) return;
  dialog.innerHTML = html;
  (one("#dialog-title") ?? one("button", dialog)).focus();
  settle();
  preview(0);
}

on("click", "[data-dialog]", (_, button) => open(button.dataset.dialog));
on("click", "[data-close]", () => dialog.close());
dialog.addEventListener("close", () => {
  if (dialog.open) return; // it has been opened again since
  loading?.abort();
  dialog.replaceChildren();
});

// A form with a preview can be sent only while the preview is of its fields, and has something to do.
async function preview(delay) {
  const form = one("form[data-preview]", dialog);
  if (!form) return;
  loading.abort();
  const { signal } = (loading = new AbortController());
  const [box, go] = [one("#preview"), one("[data-go]", form)];
  go.ariaDisabled = box.ariaBusy = "true";
  await sleep(delay);
  const html = await post(form.dataset.preview, new FormData(form), signal)
    .then(fragment)
    .catch(() => null);
  if (signal.aborted) return;
  Object.assign(box, { innerHTML: html ?? `<p class="notice danger">${SILENCE} Trying again…</p>`, ariaBusy: null });
  if (html === null) return preview(1000);
  go.ariaDisabled = one("[name=seen]", box) ? null : "true";
}

on("input", "dialog form", (_, form) => {
  refuse(form, "");
  preview(200);
});
// A browser counts what lies under the sticky footer as in view.
on("focusin", "dialog :is(input, textarea, select)", (_, field) => field.scrollIntoView({ block: "nearest" }));
on("click", "[data-set]", (_, button) => {
  const field = button.form.elements[button.dataset.set];
  field.value = button.value;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

on("submit", "form[method=post]", async (event, form) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  if (one("[data-go]", form)?.ariaDisabled) {
    return refuse(form, one("#preview").ariaBusy ? "Nothing was started, since the preview wasn't ready. Look at it, and press again." : "Nothing was started. The preview says why.");
  }
  const data = new FormData(form, event.submitter);
  form.ariaBusy = "true";
  const answer = await post(form.action, data, AbortSignal.timeout(120_000))
    .then((response) => response.json())
    .catch(() => ({ detail: true, html: `${SILENCE} Check whether the change was made.` }));
  if (answer.go) return location.assign(answer.go);
  if (answer.reload) return location.pathname.endsWith("/login") ? location.assign(root) : location.reload();
  if (answer.dialog) {
    open(answer.dialog);
  } else if (answer.detail && !answer.done) {
    refuse(form, answer.html);
    preview(0);
  } else {
    if (dialog.contains(form)) dialog.close();
    toast(answer.html);
    settle();
    await refresh();
  }
  form.ariaBusy = null;
  settle();
});
