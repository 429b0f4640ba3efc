// A link's secret stands after the #, where no server or proxy can log it. Only this page sends it on.

addEventListener("hashchange", () => location.reload());
addEventListener("load", () => {
  const form = document.getElementById("link");
  form.elements.secret.value = location.hash.slice(1);
  htmx.process(form);
  form.requestSubmit();
});
