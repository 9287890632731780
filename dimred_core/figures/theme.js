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
