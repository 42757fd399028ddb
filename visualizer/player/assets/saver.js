// Does jobs for Python: saves a file, or draws frames. See visualizer/app/player/saver.py.
import { element } from "./dom.js";
import { drawFrames, pngAddress, svgFile } from "./frames.js";

const begun = new Set(); // Python hands over the same job more than once

export function render({ data, parentElement: host, setStateValue }) {
  for (const job of JSON.parse(data)) {
    if (!begun.has(job.id)) work(job, host, setStateValue);
    begun.add(job.id);
  }
}

async function work({ id, kind, name, frames, scale, href, done, total }, host, setStateValue) {
  const status = host.querySelector("[role=status]") ?? host.appendChild(element("div", { role: "status" }));
  const save = (href) => {
    element("a", { href, download: name }).click();
    status.textContent = `Saved ${name}`;
  };

  if (kind === "file") return save(href);
  const drawn = drawFrames(host, frames);
  if (kind === "svg") return save(URL.createObjectURL(svgFile(drawn[0])));
  if (kind === "png") return save(await pngAddress(drawn[0], scale));
  const pngs = [];
  for (const frame of drawn) {
    if (!host.isConnected) return;
    status.textContent = `Drawing frame ${done + pngs.length + 1} of ${total}…`;
    pngs.push((await pngAddress(frame, scale)).split(",")[1]);
  }
  if (done + pngs.length === total) status.textContent = "Making the GIF…";
  // State, since a trigger is lost if another rerun overtakes it.
  setStateValue("drawn", { id, pngs });
}
