// Applies Python's changes to the stored record, and reports the record when Python may not know it.
export default function ({ data, parentElement: host, setStateValue }) {
  const { key, version, token, isNeeded, changes } = JSON.parse(data);
  // Kept on the window, so that mounting again on another page repeats no change.
  if (window.joinlabProgress?.token !== token) window.joinlabProgress = { token, applied: 0 };
  const visit = window.joinlabProgress;

  function update() {
    const record = JSON.parse(localStorage.getItem(key)) ?? { version, sections: {} };
    if (record.version !== version || !record.sections) throw new Error("Not a record that we can read");
    const fresh = changes.filter(({ serial }) => serial > visit.applied);
    for (const { section, entry, value, replaces } of fresh) {
      const entries = (record.sections[section] ??= {});
      if (!replaces && entry in entries) continue;
      if (value === null) delete entries[entry];
      else entries[entry] = value;
    }
    if (fresh.length) localStorage.setItem(key, JSON.stringify(record));
    visit.applied = Math.max(visit.applied, ...fresh.map(({ serial }) => serial));
    return record.sections;
  }

  // A report reruns the page, so none is made for a change that came from Python.
  function exchange(isNews) {
    let sections;
    try {
      sections = update();
    } catch {
      sections = null;
    }
    const failed = !sections;
    // Any other page wants only the stored book, and only once.
    const isWanted = isNeeded ? isNews || failed !== visit.failed : visit.failed === undefined && Object.keys(sections ?? {}).length;
    if (!isWanted) return;
    setStateValue("report", { token, sections, failed, applied: visit.applied });
    visit.failed = failed;
  }

  exchange(host.reportedTo !== token);
  host.reportedTo = isNeeded && token;
  window.removeEventListener("storage", visit.listener);
  visit.listener = (event) => host.isConnected && [key, null].includes(event.key) && exchange(true);
  window.addEventListener("storage", visit.listener);
}
