
// What a user does to a plot: lasso, click, zoom, and scroll past it.
const TAP_SLIP = 6;  // pixels that a click may move
const TAP_REACH = { mouse: 12, pen: 16, touch: 22 };

function outlineOf(event) {
  const shape = event.lassoPoints ?? event.range;
  const axis = Object.keys(shape).find((name) => name.startsWith("x"));
  const [xs, ys] = [shape[axis], shape[axis.replace("x", "y")]];
  const corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(([i, j]) => [xs[i], ys[j]]);
  const outline = event.lassoPoints ? xs.map((x, i) => [x, ys[i]]) : corners;
  return { panel: Number(axis.slice(1) || 1) - 1, outline };
}

const hiddenNames = (plot) => plot.canvas.data.filter((x) => x.visible === "legendonly").map((x) => x.name);

function listenToPlotly(plot) {
  plot.canvas.on("plotly_selected", (event) => {
    if (!plot.data.lasso || plot.isDrawing || !(event?.lassoPoints || event?.range)) return;
    takeTouches(plot, false);
    plot.send("lasso", { ...outlineOf(event), hidden: hiddenNames(plot) });
  });
  plot.canvas.on("plotly_deselect", () => {
    if (plot.data.lasso && !plot.isDrawing) plot.send("lasso", { panel: 0, outline: [], hidden: [] });
  });
  plot.canvas.on("plotly_relayout", () => plot.isDrawing || refitLabels(plot));
}

// Zooming in makes room for more names.
async function refitLabels({ canvas }) {
  const { meta } = canvas.layout;
  if (!meta?.labels) return;
  const { xaxis } = canvas._fullLayout;
  const scale = 1.02 * Math.abs(xaxis.d2p(xaxis.range[1]) / (xaxis.range[1] - xaxis.range[0]));
  const fullest = meta.labels.findLast((one) => one.scale <= scale) ?? meta.labels[0];
  if (fullest.scale === meta.shown) return;
  meta.shown = fullest.scale;
  await window.Plotly.relayout(canvas, { annotations: withLabels(canvas.layout, fullest) });
}

// A finger scrolls the page, until the user asks to draw with it.
function takeTouches(plot, isTaking) {
  plot.isTakingTouches = isTaking;
  plot.root.classList.toggle("takes-touches", isTaking);
  plot.touch.setAttribute("aria-pressed", isTaking);
}

function listenForGestures(plot) {
  const { canvas } = plot;
  const keepFromPlotly = (type, unless) => canvas.addEventListener(type, (event) => {
    if (!unless(event)) event.stopPropagation();
  }, { capture: true, passive: true });
  keepFromPlotly("touchstart", () => plot.isTakingTouches);
  keepFromPlotly("touchmove", () => plot.isTakingTouches);
  keepFromPlotly("touchend", () => plot.isTakingTouches);
  keepFromPlotly("wheel", (event) => event.ctrlKey || event.metaKey || canvas._fullLayout?.scene);

  // A name lies over the plot, and would swallow a lasso or a pan that starts on it.
  canvas.addEventListener("mousedown", (down) => {
    if (!groupLabelAt(canvas, down.target)) return;
    canvas.querySelector(".nsewdrag")?.dispatchEvent(new MouseEvent("mousedown", down));
  });

  // Plotly covers the page while a button is down, so the release is heard on the window.
  canvas.addEventListener("pointerdown", (down) => {
    if (!plot.data.taps || down.button) return;
    const over = new AbortController();
    let slip = 0;
    const listen = (type, then) => addEventListener(type, then, { capture: true, signal: over.signal });
    listen("pointermove", (to) => { slip = Math.max(slip, Math.hypot(to.x - down.x, to.y - down.y)); });
    listen("pointercancel", () => over.abort());
    listen("pointerup", () => { over.abort(); if (slip < TAP_SLIP) tapped(plot, down); });
  }, true);
}

function groupLabelAt(canvas, target) {
  const label = canvas.layout?.annotations?.[target.closest(".annotation")?.dataset.index];
  return label && isGroupLabel(label) ? label : null;
}

function tapped(plot, { target, x, y, pointerType }) {
  const { canvas } = plot;
  const label = groupLabelAt(canvas, target);
  if (label) return plot.send("tap", { group: Number(label.name) });
  if (!target.closest(".nsewdrag")) return;
  const [{ xaxis, yaxis }, box] = [canvas._fullLayout, target.getBoundingClientRect()];
  const spot = [xaxis.p2d(x - box.x), yaxis.p2d(y - box.y)];
  const reach = Math.abs(xaxis.p2d(TAP_REACH[pointerType] ?? TAP_REACH.mouse) - xaxis.p2d(0));
  plot.send("tap", { spot, reach, hidden: hiddenNames(plot) });
}
