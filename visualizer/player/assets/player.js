// The player: pseudocode, stage, narration, controls and plots. It draws what a scene says.
import { JUMPS } from "./controls.js";
import { element, setText } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { createLecture } from "./lecture.js";
import { createPlots } from "./plots.js";
import { createQuiz } from "./quiz.js";
import { createStage } from "./stage.js";
import { createTransport } from "./transport.js";

// plotly: the library or a promise of it. request: asks for a window; without it, the player
// keeps to the window that it has. onStep: told of each stop. fill: take the screen's height.
// plots: the indexes of those to show. code: false hides the pseudocode.
// compact: only the basic controls, and only the window that it was given.
export function createPlayer(host, { plotly, request, onStep, fill = false, plots: chosen = [0, 1, 2], code: withCode = true, compact = false }) {
  const root = element("div", { class: "joinlab", tabindex: -1 });
  const { cursor, clock, controls, advance, move, rest, keys } = createTransport(root, {
    request: compact ? undefined : request,
    show,
    compact,
    restsOn: () => (lecture.isOn() ? root : undefined),
    onPlaying: (running) => narration.setAttribute("aria-live", running ? "off" : "polite"),
  });
  const title = element("h2");
  const code = element("ol");
  const narration = element("p", { class: "narration", "aria-live": "polite" });
  const plots = createPlots(plotly);
  plots.choose(chosen);
  const top = element("div", { class: "top" }, element("section", { class: "code" }, title, code));
  const quiz = createQuiz({ cursor, move, rest, changed: modeChanged });
  const lecture = createLecture({ root, plots, usualPlots: chosen, advance, stage: () => stage, changed: modeChanged });
  const modes = compact ? [] : [element("div", { class: "modes" }, lecture.tools, quiz.toggle, lecture.toggle)];
  root.append(top, element("div", { class: "telling" }, narration, ...modes), quiz.root, controls.root, plots.root, lecture.blank);
  for (const [name, on] of Object.entries({ fill, compact, "no-code": !withCode })) root.classList.toggle(name, on);
  host.append(root);
  let stage, lit;

  function load(overview, scene) {
    clock.stop();
    stage ??= createStage(overview.stage);
    top.append(stage.root);
    title.textContent = overview.title;
    code.replaceChildren(...overview.code.map((line) => element("li", {}, line)));
    controls.load(overview, scene);
    quiz.reset();
    cursor.load(overview.steps, scene);
  }

  function show(scene, index, direction) {
    const stop = scene.stops[index];
    const flight = clock.isRunning() ? Math.min(600 / clock.speed, 450) : 450;
    stage.show(scene.stays, index, direction > 0 && flight > 30 ? flight : 0);
    const question = quiz.show(stop);
    if (question) clock.stop();
    setText(narration, question ?? stop.says);
    if (lit !== code.children[stop.line]) {
      lit?.removeAttribute("aria-current");
      (lit = code.children[stop.line]).setAttribute("aria-current", "step");
    }
    controls.show(stop);
    const foretells = (lecture.isOn() ? lecture.showsAhead() : !quiz.isOn()) || cursor.isAtEnd();
    root.classList.toggle("secret", !foretells);
    plots.show(scene.plots, index, stop.step, foretells);
    onStep?.(stop);
  }

  function modeChanged() {
    controls.holdToEvents(quiz.isOn());
    cursor.redraw();
  }

  for (const mark of JUMPS) keys[mark[0]] = (event) => move(mark, event.shiftKey ? -1 : 1);
  listenForKeys(root, (key) => compact ? keys[key] : (quiz.action(key) ?? lecture.action(key) ?? keys[key]));

  return { load, cursor, clock };
}
