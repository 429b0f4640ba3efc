// A column's choices are saved as they are made. One that could not be saved goes back to the last that was.

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const select = ctx.sourceElement;
  if (!select.matches(".columns select")) return;
  const sent = ctx.request.body.get(select.name);
  const saved = ctx.response?.status < 400;
  for (const option of select.options) {
    const shown = option.selected;
    if (saved) option.defaultSelected = option.value === sent;
    option.selected = shown;
  }
  if (saved || select.value !== sent) return;
  select.value = select.querySelector("[selected]").value;
  select.closest("li").querySelector(".saved")?.remove();
});
