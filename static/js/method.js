// Only the chosen method's settings are checked and sent. The stylesheet hides the others.

{
  const method = document.getElementById("field-method");

  const update = () => {
    for (const settings of method.form.querySelectorAll("fieldset[data-method]")) {
      settings.disabled = settings.dataset.method !== method.value;
    }
  };

  method.addEventListener("change", update);
  // Going back to the page restores the choice without a change event.
  window.addEventListener("pageshow", update);
  update();
}
