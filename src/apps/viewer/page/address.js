// Keeps the moment, selection and storey in the URL's hash, as "#t=3.5&entity=ann&storey=1", and
// follows the page's links, which are such hashes.

/** Browsers refuse a page that rewrites its address in every frame. */
const WRITE_EVERY_MS = 400;

/** @param {Partial<Focus>} place */
export function hashOf({ ms, selected, storey }) {
  const keys = new URLSearchParams();
  // Rounded up, so that what has just happened at `ms` has also happened at the address.
  if (ms !== undefined) keys.set("t", String(Math.ceil(ms * 1000 - 1e-6) / 1e6));
  if (selected && "entity" in selected) keys.set("entity", selected.entity);
  else if (selected) keys.set("op", String(selected.op));
  if (storey !== undefined) keys.set("storey", String(storey));
  return `#${keys}`;
}

/**
 * What a hash names, less whatever the session does not have.
 * @param {Session} session
 * @param {string} hash
 */
export function placeOf(session, hash) {
  const keys = new URLSearchParams(hash.slice(1));
  /** @param {string} key */
  const number = (key) => Number(keys.get(key) || NaN);
  const entity = keys.get("entity");
  /** @type {Partial<Focus>} */
  const place = {};
  if (Number.isFinite(number("t"))) place.ms = Math.round(number("t") * 1e6) / 1000;
  if (Number.isInteger(number("storey"))) place.storey = number("storey");
  if (session.op(number("op"))) place.selected = { op: number("op") };
  else if (entity !== null && session.entities.some(({ name }) => name === entity)) {
    place.selected = { entity };
  }
  return place;
}

/**
 * @param {FocusStore} focus
 * @param {Partial<Focus>} place
 */
export function lookAt(focus, place) {
  const { ms, storey } = place;
  focus.set(ms === undefined ? place : { ...place, playing: false });
  // In the coming frame the map goes to a new selection's storey. One that is named prevails.
  if (storey !== undefined) requestAnimationFrame(() => focus.set({ storey }));
}

/**
 * @param {Session} session
 * @param {FocusStore} focus
 */
export function mountAddress(session, focus) {
  let timer = 0;
  const write = () => {
    timer = 0;
    history.replaceState(null, "", hashOf(focus.now));
  };
  focus.watch((_, before) => {
    if (before) timer ||= setTimeout(write, WRITE_EVERY_MS);
  });
  addEventListener("popstate", () => {
    lookAt(focus, { selected: null, ...placeOf(session, location.hash) });
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, "", hashOf(focus.now));
    lookAt(focus, placeOf(session, link.hash));
    history.pushState(null, "", hashOf(focus.now));
  });
}
