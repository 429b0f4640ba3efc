// What every page shares: the alert, confirmations, copy buttons and times in the reader's zone.

const alertRegion = document.getElementById("alert");
let alertIsAboutConnection = false;

function showAlert(message, aboutConnection = false) {
  alertIsAboutConnection = aboutConnection;
  if (alertRegion.querySelector("p")?.textContent === message) return;
  const box = document.getElementById("alert-box").content.cloneNode(true);
  box.querySelector("p").textContent = message;
  alertRegion.replaceChildren(box);
}

const isPoll = (ctx) => ctx.sourceEvent.type === "every";

// A tab that nobody looks at costs the server nothing, and takes no question from those who are working.
document.addEventListener("htmx:config:request", (event) => {
  const { ctx } = event.detail;
  if (document.hidden && isPoll(ctx) && !("pollsUnseen" in ctx.sourceElement.dataset)) event.preventDefault();
});

// A new try clears the last one's message. Polling must not, or a message would vanish unread.
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.request.method !== "GET" && !isPoll(ctx) && !alertIsAboutConnection) alertRegion.replaceChildren();
});

// An error reply never replaces part of the page, so a form keeps what was typed.
document.addEventListener("htmx:after:request", (event) => {
  const { response, hx, text } = event.detail.ctx;
  if (response.status < 400 || hx.redirect) {
    if (alertIsAboutConnection) alertRegion.replaceChildren();
    return;
  }
  event.preventDefault();
  if (hx.retarget === "#alert") showAlert(new DOMParser().parseFromString(text, "text/html").body.textContent.trim());
  else showAlert(`The server could not take the request (HTTP ${response.status}). Try again in a moment.`, true);
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (ctx) showAlert("The server cannot be reached. Check your connection and try again.", true);
});

function labelOf(button) {
  const copied = button.cloneNode(true);
  copied.querySelector("kbd")?.remove();
  return copied.textContent.trim();
}

document.addEventListener("htmx:confirm", (event) => {
  event.preventDefault();
  const { ctx, issueRequest, dropRequest } = event.detail;
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = ctx.confirm;
  dialog.querySelector("[value=yes]").textContent = labelOf(ctx.request.submitter ?? ctx.sourceElement);
  dialog.returnValue = "";
  dialog.addEventListener("close", () => (dialog.returnValue === "yes" ? issueRequest() : dropRequest()), { once: true });
  dialog.showModal();
});

async function copy(button) {
  const field = button.parentElement.querySelector("input");
  field.select();
  // A page served over plain HTTP has no clipboard API.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (alertRegion.contains(button)) alertRegion.replaceChildren();
  else if ("copy" in button.dataset) copy(button);
  else if (button.dataset.opens) document.getElementById(button.dataset.opens).showModal();
});

document.addEventListener("pointerover", ({ target }) => {
  if (target instanceof HTMLTimeElement) target.title = new Date(target.dateTime).toLocaleString();
});

// Deferred, htmx starts on a timer, and a key pressed before that would be lost.
document.addEventListener("DOMContentLoaded", () => htmx.initialize());
