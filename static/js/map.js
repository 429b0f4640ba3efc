// The map of a session's rows. Dots are written straight into pixels, which stays smooth at a million rows.

const VERDICT_CLASSES = ["neutral", "inlier", "outlier"];
const OUTLIER = 2;
const MARGIN = 0.03;
const CLICK_RADIUS = 12;
const LASSO_CORNERS = 100;

async function showMap(canvas) {
  const response = await fetch(`${canvas.dataset.session}/map/points`);
  if (!response.ok) return showAlert("The map could not be loaded. Reload the page to try again.");
  const data = await response.arrayBuffer();
  const rows = data.byteLength / 5;
  const points = new Uint16Array(data, 0, 2 * rows);
  const verdicts = new Uint8Array(data, 4 * rows);
  const view = history.state?.view ?? { x: 0.5, y: 0.5, zoom: 1 }; // the point in the middle, in a plane from 0 to 1
  const lassoButton = document.getElementById("lasso");
  const circled = document.getElementById("circled");
  let lasso = []; // its corners, in that plane
  const span = (pixels) => pixels * view.zoom * (1 - 2 * MARGIN);
  const screenX = (row, width) => (points[2 * row] / 65535 - view.x) * span(width) + width / 2;
  const screenY = (row, height) => (points[2 * row + 1] / 65535 - view.y) * span(height) + height / 2;

  function pixelColours() {
    const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    return VERDICT_CLASSES.map((name) => {
      probe.fillStyle = getComputedStyle(document.querySelector(`.legend .${name}`), "::before").backgroundColor;
      probe.clearRect(0, 0, 1, 1);
      probe.fillRect(0, 0, 1, 1);
      return new Uint32Array(probe.getImageData(0, 0, 1, 1).data.buffer)[0];
    });
  }

  function disc(radius, width) {
    const reach = Math.floor(radius);
    const offsets = [];
    for (let y = -reach; y <= reach; y++) {
      for (let x = -reach; x <= reach; x++) if (Math.hypot(x, y) <= radius) offsets.push(y * width + x);
    }
    return offsets;
  }

  function paint() {
    const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
    const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const colours = pixelColours();
    const size = Math.min(4.3, Math.max(0.5, (0.14 * view.zoom * canvas.clientWidth) / Math.sqrt(rows)));
    for (const outliers of [false, true]) { // outliers go on top
      const radius = (size + outliers) * devicePixelRatio;
      const offsets = disc(radius, width);
      for (let row = 0; row < rows; row++) {
        if ((verdicts[row] === OUTLIER) !== outliers) continue;
        const x = screenX(row, width);
        const y = screenY(row, height);
        if (x < radius || y < radius || x >= width - radius || y >= height - radius) continue;
        const centre = (y | 0) * width + (x | 0);
        for (const offset of offsets) pixels[centre + offset] = colours[verdicts[row]];
      }
    }
    const context = canvas.getContext("2d");
    context.putImageData(image, 0, 0);
    for (const [x, y] of lasso) context.lineTo((x - view.x) * span(width) + width / 2, (y - view.y) * span(height) + height / 2);
    context.closePath();
    context.strokeStyle = context.fillStyle = getComputedStyle(canvas).color;
    context.lineWidth = 1.5 * devicePixelRatio;
    context.stroke();
    context.globalAlpha = 0.08;
    context.fill("evenodd");
    canvas.dataset.zoomed = view.zoom;
  }

  let frame;
  function repaint() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(paint);
  }

  function pan(right, down) {
    view.x = Math.min(1, Math.max(0, view.x - right / span(canvas.clientWidth)));
    view.y = Math.min(1, Math.max(0, view.y - down / span(canvas.clientHeight)));
    repaint();
  }

  // The point that lies (x, y) pixels from the middle stays where it is.
  function zoom(factor, x = 0, y = 0) {
    view.x += x / span(canvas.clientWidth);
    view.y += y / span(canvas.clientHeight);
    view.zoom = Math.min(256, Math.max(1, view.zoom * factor));
    if (view.zoom === 1) view.x = view.y = 0.5;
    if (view.zoom === 1) repaint();
    else pan(x, y);
  }

  function rowAt(x, y) {
    const { clientWidth, clientHeight } = canvas;
    let nearest = null;
    let least = CLICK_RADIUS ** 2;
    for (let row = 0; row < rows; row++) {
      const squared = (screenX(row, clientWidth) - x) ** 2 + (screenY(row, clientHeight) - y) ** 2;
      const distance = verdicts[row] === OUTLIER ? squared / 4 : squared; // an outlier is drawn larger, and on top
      if (distance < least) [nearest, least] = [row, distance];
    }
    return nearest;
  }

  const inPlane = ({ offsetX, offsetY }) => [
    view.x + (offsetX - canvas.clientWidth / 2) / span(canvas.clientWidth),
    view.y + (offsetY - canvas.clientHeight / 2) / span(canvas.clientHeight),
  ];

  // The server says which rows are inside, so that the count shown is that of the rows which get marked.
  async function closeLasso() {
    const every = Math.ceil(lasso.length / LASSO_CORNERS);
    const drawn = (lasso = lasso.length < 3 ? [] : lasso.filter((_, corner) => corner % every === 0));
    repaint();
    if (!drawn.length) return;
    const corners = drawn.map((corner) => corner.map((at) => Math.round(at * 65535)).join("."));
    const query = `view=all&lasso=${corners.join("_")}`;
    const reply = await fetch(`${circled.dataset.rows}?${query}&limit=1`).catch(() => null);
    if (!reply?.ok) return showAlert("The rows inside could not be counted. Draw around them again.");
    const { total } = await reply.json();
    if (lasso !== drawn) return;
    circled.elements.matching.value = total;
    circled.dataset.query = circled.querySelector("a").search = query;
    circled.querySelector("b").textContent = `${total.toLocaleString("en")} ${total === 1 ? "row" : "rows"} selected`;
    for (const button of circled.querySelectorAll("button")) button.disabled = !total;
    circled.hidden = false;
  }

  lassoButton.onclick = () => (lassoButton.ariaPressed = String(lassoButton.ariaPressed !== "true"));
  document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    history.replaceState({ view }, ""); // marking reloads the page
    if (ctx.sourceElement === circled) ctx.request.action += `?${circled.dataset.query}`;
  });

  let dragged = 0;
  let drawing = false;
  let last;
  canvas.addEventListener("pointerdown", (event) => {
    [dragged, last] = [0, event];
    drawing = event.shiftKey || lassoButton.ariaPressed === "true";
    if (drawing) [lasso, circled.hidden] = [[inPlane(event)], true];
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointerup", () => drawing && closeLasso());
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId) || !event.isPrimary) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    [dragged, last] = [dragged + Math.hypot(right, down), event];
    if (drawing) {
      lasso.push(inPlane(event));
      repaint();
    } else pan(right, down);
  });
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const row = dragged < 5 && !drawing ? rowAt(offsetX, offsetY) : null;
    if (row !== null) location.href = `${canvas.dataset.session}/rows/${row}`;
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(2 ** (-event.deltaY / 300), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
  });
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
    event.preventDefault();
    if (step) pan(...step);
    else zoom(factor);
  });
  for (const button of document.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(Number(button.dataset.zoom));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  new ResizeObserver(repaint).observe(canvas);
}

// The canvas is either there at once, or arrives when the waiting page updates itself.
function showWhenThere() {
  const canvas = document.getElementById("map");
  if (canvas) showMap(canvas);
  else document.addEventListener("htmx:after:swap", showWhenThere, { once: true });
}

showWhenThere();
