// Offers one vote a question to someone who has picked a single annotator.

{
  const offer = document.getElementById("one-vote");
  const form = offer.closest("form");

  const update = () => {
    const entered = new FormData(form);
    const named = (entered.get("new_annotators") ?? "").split("\n").filter((name) => name.trim());
    offer.hidden = entered.getAll("annotators").length + named.length !== 1 || entered.get("votes") === "1" || entered.has("crowd");
  };

  form.addEventListener("input", update);
  offer.querySelector("button").addEventListener("click", () => {
    form.elements.votes.value = "1";
    form.elements.votes.focus();
    update();
  });
  update();
}
