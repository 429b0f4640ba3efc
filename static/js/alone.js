// Someone who works alone is not asked about annotators and their questions, and those fields are not sent.

{
  const alone = document.querySelector("[name=alone]");
  const NAMES = ["meaning", "guidelines", "annotators", "new_annotators", "crowd", "votes", "stop_at_agreement", "k", "budget", "method"];

  const update = () => {
    const { method } = alone.form.elements;
    if (alone.checked && method.value !== "adaptive") {
      method.value = "adaptive";
      method.dispatchEvent(new Event("change"));
    }
    for (const field of NAMES.flatMap((name) => [...alone.form.querySelectorAll(`[name=${name}]`)])) {
      field.disabled = alone.checked;
      (field.name === "annotators" ? field.closest("fieldset") : field.closest(".field, .choice")).classList.toggle("for-annotators", alone.checked);
    }
  };

  alone.addEventListener("input", update);
  // Going back to the page restores the choice without an event.
  window.addEventListener("pageshow", update);
  update();
}
