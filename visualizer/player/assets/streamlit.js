// Connects a player to its Streamlit component.
import { feed } from "./feed.js";
import { startPlotly } from "./library.js";
import { createPlayer } from "./player.js";
import { scrollToMemory } from "./stage.js";

export function render(component) {
  const { data: { options, plotly }, parentElement: host } = component;
  host.historyEntry = options.entry;
  // The address has one owner, visualizer/app/address.js, which listens for this.
  const tell = ({ step }) => window.dispatchEvent(new CustomEvent("joinlab-step", { detail: { entry: host.historyEntry, number: step } }));
  const isNew = feed(component, (request) => createPlayer(host, {
    ...options,
    request,
    plotly: options.plots?.length === 0 ? undefined : startPlotly(plotly),
    onStep: options.entry ? tell : undefined,
  }));
  if (isNew) scrollToMemory(host.querySelector(".stage"));
}
