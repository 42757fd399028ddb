// The plots follow the stage: a redraw costs much of a frame, so at most one happens in each.
import { element, setText } from "./dom.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false };
const LAYOUT = {
  margin: { l: 52, r: 10, t: 4, b: 36 },
  paper_bgcolor: "rgba(0,0,0,0)",
  plot_bgcolor: "rgba(0,0,0,0)",
  legend: { x: 1, xanchor: "left", y: 1, itemclick: false, itemdoubleclick: false, itemwidth: 30 },
  bargap: 0.25,
  dragmode: false, // a swipe scrolls the page
};
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const REST = 50; // milliseconds before the same plot is redrawn

export function createPlots(plotly) {
  const plots = Array.from({ length: 3 }, () => {
    const [title, chart, caption] = [element("h2"), element("div", { class: "chart" }), element("p")];
    return { title, chart, caption, root: element("section", { class: "plot" }, title, chart, caption), drawnAt: 0 };
  });
  const root = element("div", { class: "plots" }, ...plots.map((plot) => plot.root));
  let Plotly, scheduled, step;

  function show(tracks, stop, atStep, foretells) {
    step = atStep;
    tracks.forEach((track, index) => {
      const plot = plots[index];
      const version = track.versions[track.shown[stop]];
      const figure = track.figures[version.figure];
      figure.text ??= JSON.stringify(figure);
      version.text ??= figure.text + JSON.stringify(version.values);
      const keptBack = foretells ? undefined : figure.foretells;
      plot.wanted = { figure, version, keptBack, text: keptBack ? `${version.text} so far` : version.text };
      setText(plot.title, figure.title);
      setText(plot.caption, keptBack ? "" : version.caption);
    });
    schedule();
  }

  function schedule() {
    // A timer set in the frame callback runs after the stage has been painted. Its delay leaves
    // the processor to that frame until it is on screen.
    scheduled ??= Plotly && requestAnimationFrame(() => setTimeout(redrawOne, 10));
  }

  function redrawOne() {
    scheduled = null;
    const isStale = (plot) => plot.wanted && plot.chart.clientWidth && plot.drawn !== plot.wanted.text;
    plots.filter((plot) => !plot.drawnAt && isStale(plot)).forEach(redraw); // empty ones do not take turns
    const [plot] = plots.filter(isStale).sort((a, b) => a.drawnAt - b.drawnAt);
    if (plot && !plot.busy && performance.now() - plot.drawnAt > REST) redraw(plot);
    if (plots.some((each) => each.busy || isStale(each))) schedule();
    else root.dataset.step = step;
  }

  function redraw(plot) {
    const { figure, version, keptBack, text } = plot.wanted;
    const frame = figure.text + Boolean(keptBack);
    const sameFrame = plot.drawn && plot.frame === frame;
    Object.assign(plot, { frame, drawn: text, drawnAt: performance.now() });
    if (sameFrame) {
      // Only the values have changed, and this skips the axes, which halves the cost.
      plot.busy = true;
      Plotly.animate(plot.chart, { data: structuredClone(version.values) }, AT_ONCE).finally(() => (plot.busy = false));
      return;
    }
    const data = figure.data.map((trace, index) => ({ ...trace, ...version.values[index], ...(keptBack?.includes(index) && { visible: false }) }));
    const rules = keptBack && { shapes: [], annotations: [] };
    const size = { width: plot.chart.clientWidth, height: plot.chart.clientHeight };
    const font = { family: (plot.font ??= getComputedStyle(plot.chart).fontFamily), size: 14 };
    Plotly.react(plot.chart, data, structuredClone({ ...LAYOUT, ...figure.layout, ...rules, ...size, font }), CONFIG);
  }

  const resized = new ResizeObserver(() => {
    for (const plot of plots) plot.drawn = null;
    schedule();
  });
  for (const plot of plots) resized.observe(plot.chart);
  Promise.resolve(plotly).then((loaded) => {
    Plotly = loaded;
    schedule();
  });

  function choose(indexes) {
    plots.forEach((plot, index) => (plot.root.hidden = !indexes.includes(index)));
    root.hidden = !indexes.length;
  }

  return { root, show, choose };
}
