// Lecture mode: the whole screen for the stage, the pseudocode, the narration and the plots that are chosen.
import { element, toggleButton } from "./dom.js";

const PLOTS = [["Fill", "f"], ["Skew", "k"], ["I/O", "i"]];
const IDLE = 2500; // milliseconds without the pointer, after which the controls fade
const PLOT_SCREEN = 1280; // plots are magnified as if the screen were this wide

export function createLecture({ root, plots, usualPlots, advance, stage, changed }) {
  let on = false, ahead = false, zoom = 0, idle;
  const chosen = new Set();

  const toggle = element("button", { type: "button", title: "Full screen, for a projector (P)", onclick: () => set(!on) }, "Present");
  const plotButtons = PLOTS.map(([name, key], index) =>
    toggleButton(name, `Show this plot (${key.toUpperCase()})`, (shown) => (shown ? chosen.add(index) : chosen.delete(index), update())));
  const zoomButton = toggleButton("Zoom", "Enlarge the next part of the stage (Z)", () => (zoom++, update()));
  const aheadButton = toggleButton("Reveal", "Show what is to come: later phases and the final I/O (R)", (shown) => ((ahead = shown), update()));
  const tools = element("div", { class: "tools", hidden: "" }, ...plotButtons, zoomButton, aheadButton);
  const blank = element("div", { class: "blank", hidden: "", onclick: () => (blank.hidden = true) });

  function set(wanted) {
    [on, ahead, zoom, blank.hidden] = [wanted, false, 0, true];
    // Where the browser refuses the full screen, as in a frame, the player fills its window.
    if (on) root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement === root) document.exitFullscreen();
    root.classList.toggle("lecture", on);
    toggle.textContent = on ? "Exit" : "Present";
    tools.hidden = !on;
    update();
    (on ? root : toggle).focus({ preventScroll: true });
    wake();
  }

  function update() {
    const views = viewsOf(stage());
    zoom %= views.length;
    stage().svg.setAttribute("viewBox", views[zoom]);
    plotButtons.forEach((button, index) => button.set(chosen.has(index)));
    zoomButton.set(zoom > 0);
    aheadButton.set(ahead);
    root.classList.toggle("zoomed", zoom > 0);
    root.classList.toggle("one-line", zoom > 0 || chosen.size > 0);
    root.classList.toggle("plotted", chosen.size > 0);
    root.style.setProperty("--plots", chosen.size);
    plots.choose(on ? [...chosen] : usualPlots);
    changed();
  }

  function wake() {
    root.classList.remove("idle");
    clearTimeout(idle);
    if (on) idle = setTimeout(() => root.classList.add("idle"), IDLE);
  }

  root.addEventListener("pointermove", () => on && wake());
  root.addEventListener("pointerdown", () => on && wake());
  root.addEventListener("fullscreenchange", () => on && !document.fullscreenElement && set(false));
  new ResizeObserver(() => on && root.style.setProperty("--magnify", Math.max(root.clientWidth / PLOT_SCREEN, 1))).observe(root);

  const step = (direction) => () => (blank.hidden ? advance(direction) : (blank.hidden = true));
  const keys = {
    // A clicker sends these. Its "start" button sends F5, which would reload the page.
    pagedown: step(1),
    pageup: step(-1),
    arrowdown: step(1),
    arrowup: step(-1),
    ".": () => (blank.hidden = !blank.hidden),
    b: () => (blank.hidden = !blank.hidden),
    f5: () => {},
    escape: () => set(false),
    z: () => zoomButton.click(),
    r: () => aheadButton.click(),
    ...Object.fromEntries(PLOTS.map(([, key], index) => [key, () => plotButtons[index].click()])),
  };

  const action = (key) => (key === "p" ? () => set(!on) : on ? keys[key] : undefined);
  return { toggle, tools, blank, action, isOn: () => on, showsAhead: () => ahead };
}

// The whole stage, then each pair of neighbouring panels, as values for a viewBox.
function viewsOf({ svg, size: [width, height] }) {
  const panels = [...svg.querySelectorAll(".panel > rect")]
    .map((rect) => [rect.x.baseVal.value, rect.x.baseVal.value + rect.width.baseVal.value])
    .sort(([a], [b]) => a - b);
  const pairs = panels.slice(1).map(([, right], index) => [panels[index][0] - 1, right + 1]);
  return [[0, width], ...pairs].map(([left, right]) => `${left} 0 ${right - left} ${height}`);
}
