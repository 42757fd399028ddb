// Does a job for Python: saves a file, or draws frames. See visualizer/app/player/saver.py.
import { element } from "./dom.js";
import { drawFrames, pngAddress, svgFile } from "./frames.js";

const begun = new Set(); // Streamlit may hand over the same job again

export async function render({ data, parentElement: host, setStateValue }) {
  const { id, kind, name, frames, scale, content, done, total } = JSON.parse(data);
  if (begun.has(id)) return;
  begun.add(id);
  const status = element("div", { role: "status" });
  host.querySelector("[role=status]")?.remove();
  host.append(status);
  const save = (href) => {
    element("a", { href, download: name }).click();
    status.textContent = `Saved ${name}`;
  };

  if (kind === "file") return save(URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))])));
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
