// Connects a player to its Streamlit component.
import { feed } from "./feed.js";
import { startPlotly } from "./library.js";
import { createPlayer } from "./player.js";
import { scrollToMemory } from "./stage.js";

export function render(component) {
  const { data: { options, plotly }, parentElement: host } = component;
  const isNew = feed(component, (request, onStep) => createPlayer(host, {
    ...options,
    request,
    plotly: options.plots?.length === 0 ? undefined : startPlotly(plotly),
    onStep,
  }));
  if (isNew) scrollToMemory(host.querySelector(".stage"));
}
