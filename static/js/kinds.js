// A card's examples follow its tick. One that the admin then sets the other way is sent as an exception.

{
  const parts = (card) => [card.querySelector("[name=belongs]"), [...card.querySelectorAll("[data-example]")]];

  document.addEventListener("change", ({ target }) => {
    const card = target.closest(".kind");
    if (!card || target.type !== "checkbox") return;
    const [kind, examples] = parts(card);
    if (target === kind) for (const example of examples) example.checked = kind.checked;
    else if (examples.every((example) => example.checked === target.checked)) kind.checked = target.checked;
  });

  document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    const renaming = ctx.sourceElement.elements?.name?.closest("details");
    if (!renaming) return;
    renaming.open = false;
    renaming.querySelector("summary").focus();
  });

  // New verdicts wait while a name is being typed.
  document.addEventListener("htmx:config:request", (event) => {
    if (isPoll(event.detail.ctx) && document.querySelector(".kind-actions [open]")) event.preventDefault();
  });

  document.addEventListener("formdata", ({ target, formData }) => {
    for (const card of target.querySelectorAll(".kind")) {
      const [kind, examples] = parts(card);
      const odd = examples.filter((example) => example.checked !== kind.checked);
      // They all differ only if the card was ticked before this script had loaded.
      if (odd.length < examples.length) for (const example of odd) formData.append("exceptions", example.dataset.example);
    }
  }, true);
}
