// Selecting rows by mouse and keyboard. The page may redraw itself, so nothing here holds on to an element.

{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const boxes = () => all(".judged [name=rows]");
  const everyMatch = () => document.querySelector("#rows [name=matching]");
  const ticksOutliers = () => document.querySelector("[data-ticks-outliers]");
  const current = () => document.activeElement.closest(".judged")?.querySelector("[name=rows]");
  const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  let lastClicked;

  // The switch is in the annotators' guidelines. A browser may forbid storage.
  function singleKeys() {
    try {
      return localStorage.getItem("shortcuts") !== "false";
    } catch {
      return true;
    }
  }

  function count() {
    const [shown, ticked] = [boxes().length, boxes().filter((box) => box.checked).length];
    if (!shown) return;
    Object.assign(document.getElementById("tick-page"), { checked: ticked === shown, indeterminate: 0 < ticked && ticked < shown });
    if (ticked < shown && everyMatch()) everyMatch().checked = false;
    const selected = everyMatch()?.checked ? Number(everyMatch().value) : ticked;
    document.getElementById("selected").textContent = ticksOutliers()
      ? `${plural(ticked, "outlier")}, and ${shown - ticked} that belong${shown - ticked === 1 ? "s" : ""}`
      : selected ? `${plural(selected, "row")} selected` : "None selected";
    for (const button of all("#rows button[name=belongs]")) button.disabled = !selected;
  }

  function tick(some, checked) {
    for (const box of some) box.checked = checked;
    count();
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    if (target.id === "tick-page" || target === everyMatch()) return tick(boxes(), target.checked);
    const row = target.closest(".judged");
    if (!row || target.closest("a, summary") || (target.name !== "rows" && !shiftKey && String(getSelection()))) return;
    const box = row.querySelector("[name=rows]");
    const ends = [box, shiftKey && lastClicked?.isConnected ? lastClicked : box].map((end) => boxes().indexOf(end));
    tick(boxes().slice(Math.min(...ends), Math.max(...ends) + 1), target === box ? box.checked : !box.checked);
    box.focus({ preventScroll: true });
    lastClicked = box;
  });

  function move(step, selecting) {
    const from = current();
    const to = from ? boxes()[boxes().indexOf(from) + step] : boxes()[0];
    to?.focus();
    if (selecting) tick([from, to].filter(Boolean), true);
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const typing = target.matches("input:not([type=checkbox]), select, textarea") || target.closest("dialog");
    const switchedOff = key.length === 1 && !singleKeys();
    if (typing || switchedOff || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { j: 1, J: 1, k: -1, K: -1, ...(current() && { ArrowDown: 1, ArrowUp: -1 }) }[key];
    const control = all("[data-key]").find((element) => element.dataset.key === key);
    if (step) move(step, event.shiftKey || key === "J" || key === "K");
    else if (event.repeat) return;
    else if (key === "x" && current()) tick([current()], !current().checked);
    else if (key === "m" && current()) current().closest(".judged").querySelector("[data-like]").click();
    else if (key === "Escape") tick(boxes(), false);
    else if (key === "A" && !control) tick(boxes(), true);
    else if (key === "Enter" && target.matches("#rows [type=checkbox]") && !ticksOutliers()) {
      // The browser would press the form's first button, and so mark the rows.
      current()?.closest(".judged").querySelector("a").click();
    } else if (control?.type === "search") control.focus();
    else if (control) {
      if (control.disabled && current()) tick([current()], true);
      control.click();
    } else return;
    event.preventDefault();
  });

  // Marking reloads the page, after which the keyboard goes on from the same row, or from the one in its place.
  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    const box = current();
    if (ctx.request.method === "POST" && box) history.replaceState({ id: box.id, place: boxes().indexOf(box) }, "");
  });
  if (history.state?.id && !ticksOutliers()) {
    const { id, place } = history.state;
    (document.getElementById(id) ?? boxes()[place] ?? boxes().at(-1))?.focus({ preventScroll: true });
  }

  // A web process reads all the rows for its first search, which it can do while the admin types.
  const search = document.querySelector("[data-prepare]");
  search?.addEventListener("input", () => fetch(search.dataset.prepare).catch(() => {}), { once: true });

  // New verdicts wait while the admin has rows selected or is setting filters.
  const busy = () => document.querySelector("#rows :checked, #rows details[open], #filters details[open], #filters :focus");
  for (const moment of ["htmx:config:request", "htmx:after:request"]) {
    document.addEventListener(moment, (event) => isPoll(event.detail.ctx) && busy() && event.preventDefault());
  }
  document.addEventListener("htmx:after:swap", count);
  count();
}
