// Draws a chart that visualizer/charts/ has laid out, and tells Python which mark was clicked.
import { element } from "./dom.js";
import { startPlotly } from "./library.js";

// Plotly reports no click if the pointer was still moving just before a quick press.
// Such a click goes to the mark whose label was showing at the press.
function onMarkClick(chart, tell) {
  let hovered, pressed;
  function open(point) {
    pressed = null;
    if (point?.customdata) tell(point.customdata[0]);
  }
  const listeners = {
    plotly_hover: ({ points }) => (hovered = points[0]),
    plotly_unhover: () => (hovered = null),
    plotly_click: ({ points }) => open(points[0]),
  };
  for (const [name, listener] of Object.entries(listeners)) {
    chart.removeAllListeners(name);
    chart.on(name, listener);
  }
  chart.onmousedown = () => (pressed = hovered);
  chart.onclick = () => open(pressed);
}

export async function render({ data, parentElement: host, setTriggerValue }) {
  const kept = Object.assign((host.joinlab ??= {}), { setTriggerValue });
  if (kept.figure === data.figure) return;
  kept.figure = data.figure;
  const chart = (kept.chart ??= host.appendChild(element("div", { class: "study-chart", role: "figure" })));
  chart.ariaLabel = data.title;
  chart.style.height = `${JSON.parse(data.figure).layout.height}px`;
  const Plotly = await startPlotly(data.plotly);

  function draw() {
    if (!chart.clientWidth) return;
    const figure = JSON.parse(kept.figure);
    figure.layout.width = kept.width = chart.clientWidth;
    figure.layout.font.family = getComputedStyle(chart).fontFamily;
    Plotly.react(chart, figure);
    onMarkClick(chart, (mark) => kept.setTriggerValue("clicked", mark));
  }

  draw();
  (kept.resized ??= new ResizeObserver(() => chart.clientWidth !== kept.width && draw())).observe(chart);
}
