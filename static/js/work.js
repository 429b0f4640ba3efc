// The annotator's page: keys, ticks, folded text, and saving again after a failure.

const work = document.getElementById("work");
const LONGEST_RETRY_MS = 8000;
const FEWEST_LINES = 2;
const MOST_LINES = 6;
let failures = 0;
let retry;
let unfoldAll = false;
let seenAll = false;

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

// Ticks

work.addEventListener("change", ({ target }) => {
  if (target.checked) for (const box of target === none() ? options() : [none()]) box.checked = false;
  if (!failures) note("");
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

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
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

// Saving

const isAnswer = (ctx) => ctx.sourceElement.id === "question";

// An option left unticked is a vote against it, so one that was never on the screen must not be.
function noticeLastOption() {
  const last = options().at(-1);
  seenAll ||= last?.getBoundingClientRect().bottom < work.querySelector(".answer-bar")?.getBoundingClientRect().top;
}

addEventListener("scroll", noticeLastOption, { passive: true });

work.addEventListener("htmx:config:request", (event) => {
  if (!isAnswer(event.detail.ctx)) return;
  clearTimeout(retry);
  noticeLastOption();
  if (isAnswered() && seenAll) return;
  event.preventDefault();
  if (isAnswered()) note("There were more options. Look, then submit.");
  else note("Tick the options of the same kind, or “None of these”.");
  if (!seenAll) scrollTo(0, document.documentElement.scrollHeight);
  seenAll = true;
});

// Ticks made while an answer is on its way would be lost without a word.
work.addEventListener("click", (event) => {
  if (event.target.matches("#question.htmx-request input")) event.preventDefault();
});

work.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const failed = ctx.text === undefined || ctx.response.status >= 500;
  if (!isAnswer(ctx) || !failed) return;
  showAlert("Your answer is not saved yet. Your ticks are kept, and saving is tried again by itself.", true);
  note("Not saved. Trying again…");
  retry = setTimeout(() => ctx.sourceElement.requestSubmit(), Math.min(1000 * 2 ** failures++, LONGEST_RETRY_MS));
});

addEventListener("beforeunload", (event) => failures && event.preventDefault());

// A new question, or a new reason to wait

function arrive() {
  failures = 0;
  clearTimeout(retry);
  fold();
  seenAll = false;
  noticeLastOption();
  if (!document.querySelector("dialog[open]")) focusWork();
  const parts = work.querySelectorAll("[data-announce], #question .target .cells, #idle h2");
  announce([...parts].map((part) => part.textContent.trim().slice(0, 300)).join(" "));
}

work.addEventListener("htmx:after:settle", ({ target, detail: { task } }) => {
  if (target !== work) return;
  task.sourceElement.closest("dialog")?.close();
  scrollTo(0, 0);
  arrive();
});

for (const dialog of document.querySelectorAll("main dialog")) {
  dialog.addEventListener("close", () => {
    // What was fetched for one question must never show, even for a moment, at the next.
    dialog.querySelector("[data-fetched]")?.replaceChildren();
    focusWork();
  });
}

arrive();
