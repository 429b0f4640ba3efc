// The annotator's page: keys, ticks, folded text, and saving again after a failure.

const work = document.getElementById("work");
const LONGEST_RETRY_MS = 8000;
const FEWEST_LINES = 2;
const MOST_LINES = 6;
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 40;
const UNSEEN_POLL_MS = 10000;
const POINTS_OF_AN_OPTION = [0, 0.25, 0.5, 0.75, 1];
let failures = 0;
let retry;
let unsaved = null;
let unfoldAll = false;
let unseen = [];

const question = () => document.getElementById("question");
const options = () => [...work.querySelectorAll("#question [name=same]")];
const none = () => work.querySelector("#question [name=none]");
const isAnswered = () => work.querySelector("#question input:checked") !== null;
const focusWork = () => work.querySelector("[data-focus]").focus({ preventScroll: true });

function announce(text) {
  document.getElementById("announcement").textContent = text;
}

function note(text) {
  document.getElementById("note").textContent = text;
  announce(text);
}

// A browser may forbid storage, and the page then only forgets.
function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

// Ticks. Those not yet submitted outlast a reload, and a sign-in that ends.

const draftName = () => `${question().dataset.annotator} ${question().dataset.question}`;
const boxes = () => [...options(), none()];

function restoreTicks() {
  const draft = recall("ticks");
  if (question() && draft?.name === draftName()) for (const box of boxes()) box.checked = draft.keys.includes(box.dataset.key);
}

work.addEventListener("change", ({ target }) => {
  if (target.checked) for (const box of target === none() ? options() : [none()]) box.checked = false;
  remember("ticks", { name: draftName(), keys: boxes().filter((box) => box.checked).map((box) => box.dataset.key) });
  // Half-changed ticks must not be sent by a timer.
  stopRetrying();
  if (failures) showAlert("Your answer is not saved yet. Submit it again when your ticks are as you want them.", true);
  note(failures ? "Not saved. Submit again." : "");
});

function toggleAll() {
  const tick = !options().every((box) => box.checked);
  for (const box of options()) if (box.checked !== tick) box.click();
}

work.addEventListener("click", ({ target, detail: clicks }) => {
  if (!target.closest("#question")) return;
  const button = target.closest("button");
  if (button?.id === "all") toggleAll();
  else if (button?.matches(".more")) unfold(button, button.ariaExpanded !== "true");
  else if (!target.closest("label") && (clicks > 1 || getSelection().isCollapsed)) {
    target.closest(".option")?.querySelector("input").click();
  }
  // After the mouse has pressed a button, Enter should submit and not press it again.
  if (button && clicks) focusWork();
});

// Folded text

function unfold(button, open) {
  button.parentElement.classList.toggle("unfolded", open);
  button.ariaExpanded = open;
}

// Gives texts as many lines as leave every option in sight, and a button to each text that is cut.
function fold() {
  const comparison = work.querySelector("#question .comparison");
  if (!comparison) return;
  for (const stale of comparison.querySelectorAll(".more[aria-expanded=false]")) stale.remove();
  for (let lines = MOST_LINES; lines >= FEWEST_LINES; lines--) {
    comparison.style.setProperty("--lines", lines);
    if (document.documentElement.scrollHeight <= innerHeight) break;
  }
  // On a phone the page scrolls anyway, and two short lines would say too little.
  if (innerWidth < 640 && comparison.querySelectorAll(".target :is(.line, .passage)").length < 2) {
    comparison.style.setProperty("--lines", 2 * FEWEST_LINES);
  }
  const values = comparison.querySelectorAll(".value:not(:has(~ .more))");
  for (const value of [...values].filter((found) => found.scrollHeight > found.clientHeight + 1)) {
    const button = document.createElement("button");
    Object.assign(button, { type: "button", className: "more", title: "Whole text (F)", ariaLabel: "Whole text" });
    value.parentElement.append(button);
    unfold(button, unfoldAll);
  }
}

addEventListener("resize", fold);

// Keys. Each presses the control that names it in data-key.

const shortcuts = document.getElementById("shortcuts");
shortcuts.checked = recall("shortcuts") ?? true;
shortcuts.addEventListener("change", () => remember("shortcuts", shortcuts.checked));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || (!shortcuts.checked && event.key !== "Enter")) return;
  // Some layouts need Shift for digits, or have no Latin letters. There, a key goes by its place.
  const byPlace = /^Digit\d$/.test(event.code) || (/^Key/.test(event.code) && /[^ -~]/.test(event.key));
  const typed = (byPlace ? event.code.at(-1) : event.key).toLowerCase();
  const key = { 0: "n", "?": "g" }[typed] ?? typed;
  const dialog = document.querySelector("dialog[open]");
  if (key === "enter" && event.target.closest("a, button, summary")) return;
  if (key === "f" && !dialog) {
    unfoldAll = !unfoldAll;
    for (const button of work.querySelectorAll(".more")) unfold(button, unfoldAll);
    return;
  }
  const controls = document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  const control = [...controls].find((found) => found.closest("dialog") === dialog);
  if (!control) return;
  event.preventDefault();
  if (!event.repeat) control.click();
});

// The next question's buttons appear under the finger, where the second half of a double tap would press them.

let lastTap = { timeStamp: -Infinity };

work.addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button:not(.more)")) return;
  const distance = Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY);
  const isSecond = event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PX;
  if (isSecond) {
    event.preventDefault();
    event.stopPropagation();
    focusWork();
  } else lastTap = event;
}, { capture: true });

// An option left unticked is a vote against it, so every part of it must have been on the screen.

const inSight = () => ({
  top: Math.max(0, work.querySelector("#question .target").getBoundingClientRect().bottom),
  bottom: Math.min(innerHeight, work.querySelector(".answer-bar").getBoundingClientRect().top),
});

// Where a point of an option is now. A point is a share of the option's height, so it outlasts a resize.
function heightOf({ cells, share }) {
  const { top, height } = cells.getBoundingClientRect();
  return top + share * height;
}

function noticeOptions() {
  if (!unseen.length) return;
  const { top, bottom } = inSight();
  unseen = unseen.filter((point) => heightOf(point) < top - 1 || heightOf(point) > bottom + 1);
}

for (const type of ["scroll", "resize"]) addEventListener(type, noticeOptions, { passive: true });

function showUnseen() {
  noticeOptions();
  const first = unseen.find(({ cells }) => !cells.parentElement.querySelector(":checked"));
  if (!first) return false;
  note("There were more options. Look, then submit.");
  // Twice, since the target takes its pinned place only once the page has moved.
  for (const _ of [1, 2]) {
    const { top, bottom } = inSight();
    const whole = first.cells.parentElement.getBoundingClientRect();
    scrollBy(0, (whole.height <= bottom - top ? whole.top : heightOf(first)) - top);
  }
  return true;
}

// Saving. `unsaved` is the Submit or the Skip that has not reached the server; the latest of them is tried again.

const isSaving = (ctx) => ["question", "skip"].includes(ctx.sourceElement.id);

function stopRetrying() {
  clearTimeout(retry);
  unsaved = null;
}

// A Skip pressed while an answer hangs is dropped by htmx, so it is noted here.
work.addEventListener("click", ({ target }) => {
  if (target.closest("#skip")) unsaved = target.closest("#skip");
}, { capture: true });

work.addEventListener("htmx:config:request", (event) => {
  if (event.detail.ctx.sourceElement.id !== "question") return;
  if (!isAnswered()) note("Tick the options of the same kind, or “None of these”.");
  if (!isAnswered() || showUnseen()) event.preventDefault();
  else unsaved = question();
});

// Ticks made while an answer is on its way would be lost without a word.
work.addEventListener("click", (event) => {
  if (event.target.matches("#question.htmx-request input")) event.preventDefault();
});

work.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!isSaving(ctx)) return;
  clearTimeout(retry);
  if (ctx.text !== undefined && ctx.response.status < 500) {
    failures = 0;
    unsaved = null;
  } else if (unsaved) {
    const what = unsaved === question() ? "answer is not saved yet. Your ticks are kept, and saving" : "skip is not saved yet. It";
    showAlert(`Your ${what} is tried again by itself.`, true);
    note("Not saved. Trying again…");
    const again = () => (unsaved === question() ? unsaved.requestSubmit() : unsaved.click());
    retry = setTimeout(again, Math.min(1000 * 2 ** failures++, LONGEST_RETRY_MS));
  }
});

addEventListener("beforeunload", (event) => failures && event.preventDefault());

// The title says when questions have come for someone who is looking elsewhere.

const plainTitle = document.title;
let wasIdle = false;

function callBack(count) {
  document.title = count ? `(${count}) Questions waiting · ${plainTitle}` : plainTitle;
}

setInterval(async () => {
  const address = work.querySelector("[data-waiting]")?.dataset.waiting;
  if (!document.hidden || !address) return;
  const response = await fetch(address, { redirect: "manual" }).catch(() => null);
  if (response?.ok) callBack(await response.json());
}, UNSEEN_POLL_MS);

addEventListener("focus", () => callBack(0));

// A new question, or a new reason to wait

function arrive() {
  failures = 0;
  stopRetrying();
  fold();
  const rows = [...work.querySelectorAll("#question .option .cells")];
  unseen = rows.flatMap((cells) => POINTS_OF_AN_OPTION.map((share) => ({ cells, share })));
  noticeOptions();
  callBack(wasIdle && question() && !document.hasFocus() ? "•" : 0);
  wasIdle = !question();
  if (!document.querySelector("dialog[open]")) focusWork();
  const parts = work.querySelectorAll("[data-announce], #question .target .cells, #idle h2");
  announce([...parts].map((part) => part.textContent.trim().slice(0, 300)).join(" "));
}

work.addEventListener("htmx:after:settle", ({ target, detail: { task } }) => {
  if (target !== work) return;
  task.sourceElement.closest("dialog")?.close();
  scrollTo(0, 0);
  remember("ticks", null);
  arrive();
  work.querySelector("[data-follow]")?.click();
});

for (const dialog of document.querySelectorAll("main dialog")) {
  dialog.addEventListener("close", () => {
    // What was fetched for one question must never show, even for a moment, at the next.
    dialog.querySelector("[data-fetched]")?.replaceChildren();
    focusWork();
  });
}

restoreTicks();
arrive();
