// A browser gives a page only a few WebGL contexts, and blanks the oldest chart to make room. So a
// chart of very many points is a picture, and only the one that was last pointed at is live.
const config = { ...PLOT_CONFIG, modeBarButtonsToRemove: ["lasso2d", "select2d", "autoScale2d"] };
let backToPicture = () => {};

async function asPicture(plot, figure) {
  const { width, height } = figure.layout;
  const picture = new Image(width, height);
  picture.alt = plot.ariaLabel;
  picture.src = await Plotly.toImage(structuredClone(figure), { width, height, scale: 2 });
  plot.append(picture);
  return () => {
    if (!picture.isConnected) return;
    backToPicture();
    const live = document.createElement("div");
    picture.replaceWith(live);
    Plotly.newPlot(live, structuredClone(figure.data), structuredClone(figure.layout), config);
    backToPicture = () => {
      Plotly.purge(live);
      live.replaceWith(picture);
    };
  };
}

// In print, the first page shrinks a little if that keeps it on one sheet of A4 or Letter.
function fitFirstPage() {
  const front = document.querySelector(".front");
  const [sheet, smallest] = [960, 0.66];
  let zoom = 1;
  while (zoom > smallest && front.getBoundingClientRect().height > sheet) front.style.zoom = zoom -= 0.02;
  front.style.zoom = "";
  front.style.setProperty("--fit", zoom);
}

async function drawAll(figures) {
  const large = [];
  for (const plot of document.querySelectorAll(".plot")) {
    const source = figures[plot.dataset.figure];
    const figure = fitted(asVectors(themed(source, PAPER_THEME)), plot.clientWidth);
    plot.style.minHeight = `${figure.layout.height}px`;
    plot.style.maxWidth = `${figure.layout.width}px`;
    if (figure.data.some((trace) => /gl$|3d$/.test(trace.type))) large.push([plot, figure]);
    else Plotly.newPlot(plot, figure.data, figure.layout, config);
  }
  fitFirstPage();
  const wakers = [];
  for (const [plot, figure] of large) wakers.push(await asPicture(plot, figure));
  large.forEach(([plot], at) => plot.addEventListener("pointerenter", wakers[at]));
  addEventListener("beforeprint", () => backToPicture());
  document.body.dataset.drawn = "all";
}
