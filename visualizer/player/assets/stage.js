// Draws the shapes whose stays contain the current stop. See visualizer/scene/drawing/shapes.py.
import { element, svgElement } from "./dom.js";

const LAYERS = 4;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export function createStage([width, height]) {
  const layers = Array.from({ length: LAYERS }, () => svgElement("g"));
  const viewBox = `0 0 ${width} ${height}`;
  const svg = svgElement("svg", { viewBox, role: "img", "aria-label": "Disk, memory and result" }, ...layers);
  const tip = element("div", { class: "tip", hidden: "" });
  const root = element("div", { class: "stage" }, svg, tip);
  const drawn = new Map();
  let turn = 0;

  svg.onpointermove = ({ target, clientX, clientY }) => {
    const hover = target.closest("[data-hover]")?.dataset.hover;
    tip.hidden = !hover;
    if (!hover) return;
    tip.textContent = hover;
    tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${clientY + 14}px`;
  };
  svg.onpointerleave = () => (tip.hidden = true);

  // `flight` is how many milliseconds a moving row takes to arrive.
  function show(stays, stop, flight = 0) {
    turn++;
    for (const stay of stays) {
      if (stay[0] > stop) break;
      if (stay[1] <= stop) continue;
      // Keyed by content, so that a new window keeps the nodes that it shares with the old one.
      const shape = stay[2];
      const key = (stay[3] ??= JSON.stringify(shape));
      if (!drawn.has(key)) {
        const node = layers[shape[1]].appendChild(draw(shape));
        drawn.set(key, { node });
        if (shape[10] && flight && !reducedMotion.matches) fly(node, shape, flight);
      }
      drawn.get(key).turn = turn;
    }
    drawn.forEach((shown, key) => shown.turn === turn || (shown.node.remove(), drawn.delete(key)));
  }

  return { root, svg, show, size: [width, height] };
}

function draw([kind, , style, x, y, width, height, text, size, hover]) {
  if (kind === "wire") return svgElement("path", { class: `wire ${style}`, d: text });
  if (kind === "text") return svgElement("text", { class: style, x, y, "font-size": size }, text);
  const rx = / S\b/.test(style) ? height / 2 : Math.min(/panel|bubble/.test(style) ? 10 : 4, height / 6, width / 2);
  const group = svgElement("g", { class: style }, svgElement("rect", { x, y, width, height, rx }));
  if (text) group.append(svgElement("text", { x: x + width / 2, y: y + height / 2, "font-size": size }, text));
  if (hover) group.dataset.hover = hover;
  return group;
}

function fly(node, shape, duration) {
  const [fromX, fromY] = shape[10];
  const [x, y] = [fromX - shape[3], fromY - shape[4]];
  const transform = [`translate(${x}px, ${y}px)`, "none"];
  // Starting an animation holds its frame back, so the step is painted first, with the row at rest.
  node.setAttribute("transform", `translate(${x} ${y})`);
  requestAnimationFrame(() => setTimeout(() => {
    node.animate({ transform }, { duration, easing: "ease-in-out" });
    node.removeAttribute("transform");
  }));
}

// On a phone the stage scrolls sideways, and most of what happens is in memory.
export function scrollToMemory(stage) {
  const memory = stage.querySelector(".memory");
  if (!memory || stage.scrollWidth <= stage.clientWidth) return;
  stage.tabIndex = 0;
  stage.scrollLeft += memory.getBoundingClientRect().left - stage.getBoundingClientRect().left - 16;
}
