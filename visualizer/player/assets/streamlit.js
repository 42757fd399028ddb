// Connects a player to its Streamlit component.
import { feed } from "./feed.js";
import { startPlotly } from "./library.js";
import { createPlayer } from "./player.js";
import { scrollToMemory } from "./stage.js";

let left; // where the Replay page was, should its visitor look at another page and come back

export function render(component) {
  const { data: { identity, options, plotly }, parentElement: host } = component;
  const returning = options.link && left?.identity === identity && left.step;
  const isNew = feed(component, (request) => createPlayer(host, {
    ...options,
    request,
    plotly: options.plots?.length === 0 ? undefined : startPlotly(plotly),
    onStep: options.link ? keepStepInAddress(host) : undefined,
  }));
  if (!isNew) return;
  if (returning) host.joinlab.player.cursor.go(returning);
  scrollToMemory(host.querySelector(".stage"));
}

function keepStepInAddress(host) {
  // Browsers refuse more than a few address changes a second.
  let timer, latest;
  const write = () => {
    timer = null;
    const address = new URL(location);
    if (!host.isConnected || address.searchParams.get("step") === String(latest)) return;
    address.searchParams.set("step", latest);
    history.replaceState(history.state, "", address);
    timer = setTimeout(write, 350);
  };
  return (stop) => {
    latest = stop.step;
    left = { identity: host.joinlab.identity, step: latest };
    timer ??= setTimeout(write, 100); // once the step is on screen
  };
}
