// Draws the charts and maps of `_plot/chart.py` with plotly.
"use strict";

const PLOTLY_CONFIG = {
  responsive: true,
  typesetMath: false,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};
const HATCHES = { solid: "", dash: "/", dot: ".", dashdot: "x" };
const PANEL_GAP = 0.07;

// Gives `element` its height, and returns a function that draws in it.
function prepare(element, drawing) {
  const { traces, layout } = drawing.panels ? chart(drawing) : map(drawing);
  layout.font = { family: "system-ui, sans-serif", size: 12, color: "#1d2430" };
  layout.margin = { l: 10, r: 10, t: 24, b: 10 };
  layout.hovermode = "closest";
  layout.hoverlabel = { namelength: -1 };
  element.style.height = `${layout.height}px`;
  delete layout.height;
  return () => Plotly.newPlot(element, traces, layout, PLOTLY_CONFIG);
}

// Plotly reads labels as HTML.
function literal(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function chart({ x, panels, band }) {
  const traces = [];
  const listed = new Set([""]);
  const layout = {
    xaxis: { ...axis(x), anchor: `y${panels.length}`.replace(/^y1$/, "y") },
    barmode: "overlay",
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", tracegroupgap: 0 },
  };
  const share = (1 + PANEL_GAP) / panels.length;
  panels.forEach((panel, index) => {
    const number = index ? index + 1 : "";
    const top = 1 - index * share;
    const domain = [Math.max(top - share + PANEL_GAP, 0), top];
    const label = panels.length > 1 ? literal(panel.y.label).replace(" (", "<br>(") : undefined;
    layout[`yaxis${number}`] = { ...axis(panel.y, label), domain };
    for (const series of panel.series) {
      traces.push({ ...trace(series), yaxis: `y${number}`, showlegend: !listed.has(series.label) });
      listed.add(series.label);
    }
  });
  if (band) {
    const place = { type: "rect", x0: band.start, x1: band.end, yref: "paper", y0: 0, y1: 1 };
    const look = { fillcolor: "#eef1f5", line: { width: 0 }, layer: "below" };
    layout.shapes = [{ ...place, ...look, name: band.label, showlegend: true }];
  }
  layout.showlegend = listed.size > 1 || Boolean(band);
  const rows = panels[0].y.ticks?.length;
  layout.height = (rows ? 120 + 40 * rows : 190 + 110 * panels.length) + 8 * listed.size;
  return { traces, layout };
}

function axis({ label, scale, ticks, limits }, title = literal(label)) {
  const log = scale === "log";
  return {
    title: { text: title, standoff: 8, font: { size: 12 } },
    type: log ? "log" : "linear",
    rangemode: scale === "from_zero" ? "tozero" : "normal",
    ...(limits && { range: log ? limits.map(Math.log10) : limits }),
    ...(ticks && {
      tickvals: ticks.map(([place]) => place),
      ticktext: ticks.map(([, text]) => literal(text)),
    }),
    minorloglabels: "complete",
    exponentformat: "none",
    separatethousands: true,
    ticklabeloverflow: "allow",
    automargin: true,
    showline: true,
    zeroline: false,
    ticks: "outside",
    linecolor: "#888888",
    gridcolor: "#e4e4e4",
  };
}

function trace({ mark, label, style, x, y, interval, base, thickness }) {
  const bars = mark === "columns" || mark === "rows";
  const color = style.colour;
  const common = { x, y, name: literal(label), legendgroup: label };
  if (interval) {
    common.error_y = { array: interval, color: bars ? "#222222" : color, thickness: 1, width: 3 };
  }
  if (bars) {
    const marker = { color, line: { color, width: 1 }, pattern: { shape: HATCHES[style.dash] } };
    const rows = mark === "rows";
    // Plotly would show where a stacked bar ends, not how long it is.
    const hover = { customdata: rows ? x : y, hovertemplate: "%{customdata}" };
    const orientation = rows ? "h" : "v";
    return { ...common, ...hover, type: "bar", orientation, base, width: thickness, marker };
  }
  common.hoverinfo = label ? "x+y+name" : "x+y";
  if (mark === "dots") {
    const marker = { color, symbol: style.marker, size: 4, opacity: 0.6 };
    return { ...common, mode: "markers", marker };
  }
  return {
    ...common,
    mode: style.marker ? "lines+markers" : "lines",
    line: { color, width: 1.6, dash: style.dash, shape: mark === "steps" ? "hv" : "linear" },
    marker: {
      color: style.filled ? color : "rgba(0,0,0,0)",
      line: { color, width: 1 },
      symbol: style.marker,
      size: 7,
      maxdisplayed: mark === "curve" ? 0 : 8,
    },
  };
}

function map(network) {
  const { colours, top } = network;
  const side = 380;
  const span = (level) => [level, level + 1].map((edge) => edge / colours.length);
  const describe = (level) => span(level).map((edge) => +(edge * top).toFixed(4)).join(" to ");

  // One trace for each colour, since thousands of traces would be slow. The busiest come last.
  const links = colours.map((color, level) => {
    const line = { color, width: 1.5 * network.link_widths[level] };
    return { x: [], y: [], mode: "lines", line, hoverinfo: "skip" };
  });
  const extend = ({ x, y }, path) => {
    path.forEach((coordinate, index) => (index % 2 ? y : x).push(coordinate));
    x.push(null);
    y.push(null);
  };
  network.link_paths.forEach((path, link) => extend(links[network.link_levels[link]], path));
  const failed = { color: "#0072b2", width: 1.5 };
  const broken = { x: [], y: [], mode: "lines", line: { ...failed, dash: "dash" }, hoverinfo: "skip" };
  network.failed_paths.forEach((path) => extend(broken, path));
  const rings = {
    x: network.failed_dots.map((dot) => network.switch_x[dot]),
    y: network.failed_dots.map((dot) => network.switch_y[dot]),
    mode: "markers",
    hoverinfo: "skip",
    marker: { color: failed.color, symbol: "circle-open", size: network.switch_size * side + 6 },
  };
  const switches = {
    x: network.switch_x,
    y: network.switch_y,
    mode: "markers",
    hoverinfo: "text",
    text: network.switch_names.map(
      (name, index) => `switch ${literal(name)}: ${describe(network.switch_levels[index])}`,
    ),
    marker: {
      size: network.switch_size * side,
      line: { color: "#333333", width: (network.switch_size * side) / 16 },
      color: network.switch_levels.map((level) => ((level + 0.5) / colours.length) * top),
      colorscale: colours.flatMap((colour, level) => span(level).map((edge) => [edge, colour])),
      cmin: 0,
      cmax: top,
      colorbar: {
        title: { text: network.label, side: "bottom", font: { size: 12 } },
        orientation: "h",
        y: 0,
        yanchor: "top",
        thickness: 10,
      },
    },
  };
  const layout = {
    xaxis: { visible: false },
    yaxis: { visible: false, scaleanchor: "x" },
    showlegend: false,
    height: side + 60,
  };
  return { traces: [...links, broken, rings, switches], layout };
}
