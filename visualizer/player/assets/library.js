// Brings Plotly into the app, from the compressed copy that mounting.py serves.

let prepared, started;

// Has the browser fetch and parse it, which happens beside the page's own work.
export const preparePlotly = (address) => (prepared ??= prepare(address));

// Starting it holds the page for half a second, so the stage is painted first.
export const startPlotly = (address) => (started ??= start(address));

async function prepare(address) {
  const { body } = await fetch(address, { priority: "low" });
  const script = new Response(body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "text/javascript" } });
  const href = URL.createObjectURL(await script.blob());
  document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href }));
  return href;
}

async function start(address) {
  const painted = new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10)));
  const [href] = await Promise.all([preparePlotly(address), painted]);
  await import(href);
  return window.Plotly; // now, since Streamlit's own charts may set it too
}
