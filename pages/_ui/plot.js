
// Plots outlive their Streamlit elements: making a WebGL context costs far more than redrawing.
const shared = (window.dimredPlots ??= { plots: new Map(), library: null, project: null });
const MOST_IDLE_PLOTS = 8;
const MOST_IDLE_WEBGL_PLOTS = 2;
const POINTS = '"type":"scattergl"';
const UNWANTED_TOOLS = ["toImage", "autoScale2d", "zoomIn2d", "zoomOut2d", "select2d"];

function loadLibrary(address) {
  return (shared.library ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => { shared.library = null; reject(error); };
    document.head.append(script);
  }));
}

const stateOf = (data) => (data.passing ? "passing" : "final");

function element(tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function createPlot() {
  const root = Object.assign(document.createElement("figure"), { className: "dimred-chart" });
  const head = element("div", "head", root);
  const plot = { root, title: element("h2", "", head), drawing: Promise.resolve() };
  plot.tools = element("div", "tools", head);
  plot.canvas = element("div", "", root);
  plot.caption = element("figcaption", "dimred-caption", root);
  plot.touch = element("button", "touch", plot.tools);
  plot.touch.onclick = () => takeTouches(plot, !plot.isTakingTouches);
  takeTouches(plot, false);
  listenForGestures(plot);
  plot.pin = element("button", "", plot.tools);
  plot.pin.onclick = () => plot.send("pin", true);
  for (const format of ["png", "svg"]) {
    const button = element("button", "", plot.tools);
    button.textContent = format.toUpperCase();
    button.title = `Download as ${format.toUpperCase()}`;
    button.onclick = () => download(plot, format);
  }
  new ResizeObserver(() => redraw(plot)).observe(root);
  return plot;
}

function download(plot, format) {
  const figure = themed(JSON.parse(plot.data.figure), PAPER_THEME);
  const { width, height } = fitted(figure, Math.max(plot.canvas.clientWidth, 744)).layout;
  if (format === "svg") asVectors(figure);
  const size = { width, height, scale: format === "png" ? 3 : 1 };
  const filename = plot.data.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  window.Plotly.downloadImage(figure, { format, filename, ...size });
}

function pageTheme(node) {
  const style = getComputedStyle(node);
  const value = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return {
    text: value("text-color"), font: value("font"), surface: value("background-color"),
    paper: "rgba(0,0,0,0)", size: document.querySelector(".dimred-presenting") ? 15 : 12.5,
  };
}

// What is left of the first screen under a heading and a finding, but never much taller than wide.
function fillingHeight(root) {
  const above = document.querySelector(".dimred-presenting") ? 310 : 278;
  return Math.round(Math.min(Math.max(innerHeight - above, 400), root.clientWidth * 1.05));
}

function figureFor({ data, root }, theme) {
  const figure = themed(JSON.parse(data.figure), theme);
  const { layout } = figure;
  if (data.keyBeside) layout.showlegend = false;
  // Names beside points were laid out for the figure's own height.
  if (data.fills) layout.height = Math.max(fillingHeight(root), layout.meta?.names ? layout.height : 0);
  if (data.lasso) layout.dragmode = "lasso";
  else layout.modebar = { remove: ["lasso2d"] };
  Object.assign(layout, { selections: [], selectionrevision: Math.random() });
  for (const one of layout.meta?.labels ?? []) one.annotations.forEach((x) => { x.captureevents = true; });
  return fitted(figure, root.clientWidth);
}

// Draws queue up, and each takes the latest data, so frames are skipped when the browser is slow.
function redraw(plot) {
  plot.drawing = plot.drawing.then(async () => {
    const Plotly = await loadLibrary(plot.data.library);
    const { data, canvas, root } = plot;
    if (!root.isConnected || !root.clientWidth) return;
    const theme = pageTheme(root);
    const look = JSON.stringify([theme, root.clientWidth, data.fills && fillingHeight(root), data.lasso]);
    if (plot.drawn === data.figure && plot.look === look) return;
    const figure = figureFor(plot, theme);
    canvas.style.height = `${figure.layout.height}px`;
    // The same for every figure, since Plotly makes a new WebGL context when it changes.
    const config = { ...PLOT_CONFIG, scrollZoom: true, modeBarButtonsToRemove: UNWANTED_TOOLS };
    config.plotGlPixelRatio = devicePixelRatio > 1 ? 2 : 1;  // Plotly's 2 is four times the work.
    const isNew = !canvas.on;
    plot.isDrawing = true;
    await Plotly.react(canvas, figure.data, figure.layout, config)
      .then(() => refitLabels(plot))
      .finally(() => { plot.isDrawing = false; });
    if (isNew) listenToPlotly(plot);
    Object.assign(plot, { drawn: data.figure, look });
    canvas.style.opacity = "";
    await new Promise(requestAnimationFrame);
    if (plot.data.figure === data.figure) root.dataset.state = stateOf(plot.data);
    else if (data.passing) root.dataset.state = "passing";
  }).catch(console.error);
}

const newestIdlePlots = () => [...shared.plots].filter(([, plot]) => !plot.root.isConnected).reverse();

// The WebGL plot that would be dropped next, for a new figure of points.
function sparePlot({ figure }) {
  const idle = newestIdlePlots().filter(([, plot]) => plot.drawn?.includes(POINTS));
  if (!figure.includes(POINTS) || idle.length < MOST_IDLE_WEBGL_PLOTS) return null;
  const [slot, plot] = idle.at(-1);
  shared.plots.delete(slot);
  plot.canvas.style.height = "";
  return plot;
}

function dropIdlePlots(all) {
  let webgl = 0;
  newestIdlePlots().forEach(([slot, plot], age) => {
    if (all || age >= MOST_IDLE_PLOTS || (plot.canvas.querySelector("canvas") && ++webgl > MOST_IDLE_WEBGL_PLOTS)) {
      window.Plotly?.purge(plot.canvas);
      shared.plots.delete(slot);
    }
  });
}

export default function ({ parentElement, data, setTriggerValue }) {
  loadLibrary(data.library);
  if (shared.project !== data.project) dropIdlePlots(true);
  shared.project = data.project;
  if (!data.figure) return;

  const plot = shared.plots.get(data.slot) ?? sparePlot(data) ?? createPlot();
  shared.plots.delete(data.slot);
  shared.plots.set(data.slot, plot);
  const isCurrent = plot.drawn === data.figure;
  // A plot that returns from another page may still show what other settings gave.
  if (!isCurrent && !plot.root.isConnected && !plot.data?.passing) plot.canvas.style.opacity = 0;
  Object.assign(plot, { data, send: setTriggerValue });
  if (plot.root.parentNode !== parentElement) parentElement.replaceChildren(plot.root);
  plot.root.dataset.chart = data.slot;
  plot.root.dataset.state = isCurrent ? stateOf(data) : "due";
  plot.root.setAttribute("aria-label", data.title);
  plot.title.textContent = data.title;
  plot.caption.textContent = data.caption;
  plot.touch.textContent = data.lasso ? "Lasso" : "Drag";
  plot.canvas.style.height ||= `${data.fills ? fillingHeight(plot.root) : data.height}px`;
  plot.tools.style.visibility = data.passing ? "hidden" : "";
  plot.pin.hidden = data.pinned === null;
  plot.pin.textContent = data.pinned ? "Pinned ✓" : "Pin";
  plot.pin.title = data.pinned ? "Take out of the report" : "Pin to the report";
  dropIdlePlots(false);
  redraw(plot);
  // A change of theme or of presenting reaches no component, so look for it.
  shared.watch ??= setInterval(() => shared.plots.forEach(redraw), 700);
}
