// The only script that writes the address or the history. It does as address.py says.
export default function ({ data, setStateValue }) {
  window.joinlabAddress ??= createKeeper();
  window.joinlabAddress(data, setStateValue);
}

function createKeeper() {
  let known, send; // what Python last said, and the way to answer
  let arrival = 0, followed = 0;
  let written = { actions: 0 }; // the latest of Python's addresses that is in the history
  let step = null; // where the player is, and for which entry of the history
  let entry = null, timer = null;
  const scrolled = new Map(); // how far down each address was left
  let here = location.href, scrolling = null;
  const main = () => document.querySelector("[data-testid=stMain]");

  const query = (href) => new URL(href, location).searchParams;
  const report = (kind, number, href) => send(kind, { token: known.token, number, href, step });

  // Streamlit's own parameters, for a page inside another site, stay out of Python's sight.
  const isEmbedding = ([name]) => /^embed(_options)?$/.test(name);
  function write(href, isNewEntry) {
    const address = new URL(href, location);
    for (const pair of [...query(location)].filter(isEmbedding)) address.searchParams.append(...pair);
    const sorted = (href) => String([...query(href)].sort());
    const moves = address.pathname !== location.pathname || sorted(address) !== sorted(location);
    history[isNewEntry && moves ? "pushState" : "replaceState"](null, "", address);
    here = location.href;
  }

  // A page grows as its parts arrive, so this holds on for a while, or until the visitor acts.
  function scrollBack(top, tries = 30) {
    main().scrollTo(0, top);
    if (tries) scrolling = setTimeout(scrollBack, 100, top, tries - 1);
  }

  function leave() {
    clearTimeout(scrolling);
    scrolled.set(here, main().scrollTop);
  }

  function writeStep() {
    clearTimeout(timer);
    timer = null;
    const address = new URL(location);
    if (step?.entry !== entry || address.searchParams.get("step") === String(step.number)) return;
    address.searchParams.set("step", step.number);
    history.replaceState(null, "", address);
    timer = setTimeout(writeStep, 350); // browsers refuse more than a few changes a second
  }

  function arrive() {
    [entry, written] = [null, { actions: 0 }];
    const ours = [...query(location)].filter((pair) => !isEmbedding(pair));
    report("arrived", ++arrival, `${location.pathname}?${new URLSearchParams(ours)}`);
  }

  window.addEventListener("popstate", () => (leave(), arrive()));
  for (const act of ["wheel", "pointerdown", "keydown"]) window.addEventListener(act, () => clearTimeout(scrolling), true);
  window.addEventListener("joinlab-step", ({ detail }) => {
    step = detail;
    timer ??= setTimeout(writeStep, 100); // once the step is on screen
  });
  window.addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href]:not([target=_blank], [download])");
    const [href, page] = link?.getAttribute("href").match(/^(?:\.\/)?([a-z]*)(?:\?.*)?$/) ?? [];
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    if (page !== "" && !known.pages.includes(page)) return;
    event.preventDefault();
    event.stopPropagation();
    leave();
    report("followed", ++followed, href);
  }, { capture: true });

  return (data, setStateValue) => {
    const isNewSession = known && known.token !== data.token; // it has been told an old address
    const hasFollowed = data.followed > known?.followed;
    [known, send] = [data, setStateValue];
    if (isNewSession) return arrive();
    if (data.arrival !== arrival) return; // the visitor has moved on since
    if (data.entry !== entry) writeStep();
    if (!entry && scrolled.get(location.href)) scrollBack(scrolled.get(location.href));
    for (const [actions, href] of data.links) {
      if (actions < written.actions || (actions === written.actions && href === written.href)) continue;
      write(href, actions > written.actions);
      written = { actions, href };
    }
    entry = data.entry;
    if (hasFollowed) main().scrollTo(0, 0);
  };
}
