// Feeds a player or a race from its Streamlit component, which runs again for each window that
// arrives. See component.py. Returns whether a new run was loaded.

export function feed({ data, parentElement: host, setStateValue }, create) {
  const kept = Object.assign((host.joinlab ??= {}), { setStateValue });
  const isNew = kept.identity !== data.identity;
  if (!isNew && kept.window === data.window) return false;
  kept.player ??= create((request) => kept.setStateValue("request", { ...request, identity: kept.identity }));
  Object.assign(kept, { identity: data.identity, window: data.window });
  const scene = JSON.parse(data.window);
  if (isNew) kept.player.load(data.overview, scene);
  else kept.player.cursor.receive(scene);
  return isNew;
}
