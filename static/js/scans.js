// Reviewing a scan's findings by keyboard. A control says which key presses it in `data-key`.

const entries = [...document.querySelectorAll(".entry")];
const decided = [];
let saving = 0;
let undosWaiting = 0;

const currentEntry = () => document.activeElement.closest(".entry");
const control = (entry, key) => entry?.querySelector(`[data-key="${CSS.escape(key)}"]`);

function move(step) {
  const from = currentEntry();
  const next = from ? entries[entries.indexOf(from) + step] : entries[0];
  if (next) next.focus();
  else if (!saving) document.querySelector(`a[rel=${step > 0 ? "next" : "prev"}]`)?.click();
}

// Deciding moves on, so U takes back the last decision unless the current entry has one.
function undo() {
  if (saving) return undosWaiting++;
  const entry = [currentEntry(), ...decided.toReversed()].find((entry) => control(entry, "u"));
  if (!entry) return (undosWaiting = 0);
  entry.focus();
  control(entry, "u").click();
}

function showRedirect(entry, shown) {
  const form = entry.querySelector(".redirect");
  form.hidden = !shown;
  control(entry, "f").ariaExpanded = shown;
  (shown ? form.elements.folder : entry).focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (key === "escape" && event.target.closest(".redirect")) return showRedirect(currentEntry(), false);
  if (event.target.matches("input, select, textarea") || !entries.length) return;
  if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "/") document.querySelector("[type=search]")?.focus();
  else if (event.repeat) return;
  else if (key === "u") undo();
  else if (!"arfo".includes(key)) return;
  else if (currentEntry() || entries.length === 1) control(currentEntry() ?? entries[0], key)?.click();
  else move(1);
  event.preventDefault();
});

document.addEventListener("click", ({ target, detail }) => {
  // A click closes an open field. The key, which has no click count, always leads into it.
  if (target.matches("[data-redirects]")) showRedirect(target.closest(".entry"), !detail || target.ariaExpanded !== "true");
});

// A new folder's name is offered for the next document.
document.addEventListener("submit", ({ target }) => {
  if (!target.matches(".redirect")) return;
  const { list, value } = target.elements.folder;
  const known = [...list.options].some((option) => option.value.toLowerCase() === value.trim().toLowerCase());
  if (!known) list.append(new Option("", value.trim()));
});

// The focus leaves the controls before they are replaced, and at once, so that fast typing lands on the right entry.
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  const entry = (ctx.entry = ctx.sourceElement.closest(".entry"));
  if (!entry) return;
  saving++;
  const isUndo = ctx.sourceElement.dataset.key === "u";
  if (!isUndo) decided.push(entry);
  const next = isUndo ? entry : (entries[entries.indexOf(entry) + 1] ?? entry);
  next.focus({ preventScroll: entry.querySelector("button:hover") !== null });
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!ctx.entry) return;
  if (ctx.response?.status !== 200) {
    ctx.entry.focus(); // back to the one that was not saved
    undosWaiting = 0;
  }
  if (--saving || !undosWaiting) return;
  undosWaiting--;
  undo();
});
