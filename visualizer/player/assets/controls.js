// The row under the narration: buttons, the timeline and the running total.
import { button, element, number, setText } from "./dom.js";
import { createTimeline } from "./timeline.js";

export const JUMPS = ["spill", "collision", "match"];
const UNITS = ["event", "page", "phase"];
const SPEEDS = [1, 2, 5, 15, 60];
const lastPace = { unit: UNITS[0], speed: SPEEDS[0] }; // outlives a player, for a visitor who comes back

export function createControls({ go, advance, move, toggle, setUnit, setSpeed, rest }, compact) {
  const timeline = createTimeline(go);
  const play = element("button", { type: "button", class: "play", title: "Space", onclick: toggle }, "Play");
  const jumps = JUMPS.map((mark) =>
    button(mark, `Next ${mark} (${mark[0].toUpperCase()}; with Shift, the one before)`, (event) => move(mark, event.shiftKey ? -1 : 1)));
  const stepBox = element("input", {
    "aria-label": "Go to event",
    title: "Type a step and press Enter",
    inputmode: "numeric",
    onchange: ({ target }) => (/\d/.test(target.value) && go(Number(target.value.replace(/\D/g, ""))), rest()),
  });
  const total = element("b", { class: "total" });
  const basic = element("div", { class: "group" },
    button("|◀", "To the start (Home)", () => go(0)),
    button("◀", "Back (←)", () => advance(-1)),
    play,
    button("▶", "Forward (→)", () => advance(1)),
    button("▶|", "To the end (End)", () => go(Infinity)));
  const units = menu("Move by", UNITS.map((unit) => [unit, `by ${unit}`]), (unit) => setUnit((lastPace.unit = unit)), rest);
  const speeds = speedMenu(SPEEDS, (speed) => setSpeed((lastPace.speed = speed)), rest);
  if (!compact) {
    setUnit((units.value = lastPace.unit));
    setSpeed((speeds.value = lastPace.speed));
  }
  const pace = [
    units,
    speeds,
    element("div", { class: "group jumps" }, element("span", {}, "Next"), ...jumps),
  ];
  const parts = compact ? [timeline.root] : [...pace, timeline.root, stepBox];
  const root = element("div", { class: "controls" }, basic, ...parts, total);

  function load(overview, { stops }) {
    JUMPS.forEach((mark, index) => (jumps[index].disabled = !overview.counts[mark]));
    stepBox.style.width = `${number(overview.steps).length + 3}ch`;
    timeline.load(overview.bands, compact ? [stops[0].step, stops.at(-1).step] : (overview.span ?? [0, overview.steps - 1]));
  }

  function show(stop) {
    timeline.show(stop);
    if (document.activeElement !== stepBox) stepBox.value = number(stop.step);
    setText(total, `${number(stop.io)} I/O${stop.io === 1 ? "" : "s"} so far`);
  }

  return {
    root,
    load,
    show,
    showPlaying: (playing) => (play.textContent = playing ? "Pause" : "Play"),
    timeline: timeline.root,
    holdToEvents(held) {
      units.disabled = held;
      if (held) setUnit((units.value = "event"));
    },
  };
}

export function speedMenu(speeds, setSpeed, rest) {
  return menu("Speed", speeds.map((speed) => [speed, `${speed}/s`]), (speed) => setSpeed(Number(speed)), rest);
}

// Chosen with the mouse, it hands the keys back. Chosen with the arrow keys, it keeps them.
function menu(label, options, choose, rest) {
  let clicked = false;
  const onchange = ({ target }) => (choose(target.value), clicked && rest());
  return element("select", { "aria-label": label, title: label, onchange, onpointerdown: () => (clicked = true), onblur: () => (clicked = false) },
    ...options.map(([value, text]) => element("option", { value }, text)));
}
