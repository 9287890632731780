// How a figure takes on its host's colours. Shared by the app and the report.
const PLOT_CONFIG = { displaylogo: false, showSendToCloud: false, showTips: false };
const PAPER_THEME = {
  text: "#1B2430", font: "system-ui, sans-serif", surface: "#FFFFFF", paper: "#FFFFFF", size: 12.5,
};

function themed(figure, theme) {
  const [grid, line] = ["rgba(138,148,160,0.18)", "rgba(138,148,160,0.55)"];
  const title = { standoff: 8, font: { size: theme.size } };
  const axis = { gridcolor: grid, linecolor: line, zerolinecolor: line, automargin: true, title };
  const wall = { gridcolor: line, zerolinecolor: line, showbackground: false };
  figure.layout.template = {
    layout: {
      font: { color: theme.text, family: theme.font, size: theme.size },
      paper_bgcolor: theme.paper,
      plot_bgcolor: "rgba(0,0,0,0)",
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
      legend: { bgcolor: "rgba(0,0,0,0)", itemsizing: "constant" },
      hoverlabel: { bgcolor: theme.surface, font: { color: theme.text }, align: "left" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8A94A0", activecolor: theme.text },
      newselection: { line: { color: theme.text } },
      annotationdefaults: { arrowcolor: line },
    },
  };
  const layouts = [figure.layout, ...figure.layout.meta?.labels ?? []];
  for (const label of layouts.flatMap((one) => one.annotations ?? []).filter(isGroupLabel)) {
    label.bgcolor = `${theme.surface}dd`;
    label.font.color = theme.text;
  }
  return figure;
}

const isGroupLabel = (annotation) => /^\d+$/.test(annotation.name ?? "");

// The layout's annotations, with these names of groups in place of its own.
const withLabels = (layout, { annotations }) =>
  [...(layout.annotations ?? []).filter((one) => !isGroupLabel(one)), ...annotations];

// A figure brings its panels and names laid out for several sizes. This picks those for a width.
function fitted(figure, width) {
  const { layout } = figure;
  const { arrangements, labels, names } = layout.meta ?? {};
  layout.width = width;
  if (arrangements) {
    const { cells, height } = arrangements.find((one) => one.width <= width) ?? arrangements.at(-1);
    layout.height = height;
    cells.forEach(([across, up], at) => {
      layout[`xaxis${at ? at + 1 : ""}`].domain = across;
      layout[`yaxis${at ? at + 1 : ""}`].domain = up;
    });
  }
  const bar = figure.data.some((trace) => trace.marker?.showscale) ? 80 : 0;
  if (names?.narrower.length && width - bar < names.width) {
    const chosen = names.narrower.find((one) => one.width <= width - bar) ?? names.narrower.at(-1);
    chosen.traces.forEach((keys, at) => {
      const trace = figure.data[names.first + at];
      Object.assign(trace, keys, { textfont: { ...trace.textfont, ...keys.textfont } });
    });
    [layout.xaxis.range, layout.yaxis.range] = [chosen.across, chosen.up];
  }
  if (labels) {
    const axes = layout.xaxis.showticklabels === false ? 0 : 55;
    // A key gets room of its own, beneath, and takes none from the map.
    const entries = layout.showlegend === false ? 0 : figure.data.filter((x) => x.showlegend).length;
    const key = entries && 12 + 21 * Math.ceil(entries / Math.max(1, Math.floor(width / 300)));
    const room = [width - 4 - axes - bar, layout.height - layout.margin.t - 2 - axes];
    const scaleOf = ({ ranges }) => 1.02 * Math.min(...ranges.map(([low, high], at) => room[at] / (high - low)));
    const chosen = labels.findLast((one) => one.scale <= scaleOf(one)) ?? labels[0];
    layout.height += key;
    layout.legend.maxheight = Math.max(key, 30);
    layout.annotations = withLabels(layout, chosen);
    [layout.xaxis.range, layout.yaxis.range] = chosen.ranges.map((range) => [...range]);
    // What is left are those to change to when the map is zoomed.
    layout.meta.labels = labels.filter((one) => one.scale <= chosen.scale || one.scale > scaleOf(chosen));
    layout.meta.shown = chosen.scale;
  }
  return figure;
}

// Vectors print sharply and use none of a page's few WebGL contexts, but are slow for many points.
function asVectors(figure) {
  const base64Letters = figure.data.reduce((sum, trace) => sum + (trace.x?.bdata?.length ?? 0), 0);
  if (base64Letters < 110000) {  // about 20,000 points
    for (const trace of figure.data) if (trace.type === "scattergl") trace.type = "scatter";
  }
  return figure;
}
