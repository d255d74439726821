// The server renders everything. These modules keep a page fresh, send its forms, and let a range be picked.
import "./forms.js";
import "./grids.js";
import { all, on, one } from "./dom.js";
import { refresh } from "./fresh.js";

on("change", "#zone", (_, { value }) => {
  const zone = value === "browser" ? Intl.DateTimeFormat().resolvedOptions().timeZone : value;
  document.cookie = `minisched-zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  refresh();
});

function filter(event, form) {
  event.preventDefault();
  const unticked = all("[data-unticked]:not(:checked)").map((box) => [box.dataset.unticked, box.value]);
  history.replaceState(null, "", `?${new URLSearchParams([...new FormData(form), ...unticked].filter(([, value]) => value))}`);
  refresh();
}
on("input", "#filters, [form=filters]", (event) => filter(event, one("#filters")));
on("submit", "#filters", filter);

on("click", "[data-copy]", async (_, button) => {
  getSelection().selectAllChildren(button.previousElementSibling);
  await navigator.clipboard?.writeText(button.previousElementSibling.textContent); // there is none over plain HTTP
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
});

for (const box of all("[data-from-end]")) box.scrollLeft = box.scrollWidth;
one("[data-tail]")?.scrollTo(0, 1e9);
