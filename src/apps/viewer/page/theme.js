// Light and dark: the system's choice until the reader makes one, and the palette for canvases.

const NAMES = /** @type {const} */ ([
  "page", "panel", "line", "text", "faint", "accent", "floor", "wall", "route", "clip", "other",
  "late", "sound",
]);

/** @typedef {Record<typeof NAMES[number], string>} Palette */

const system = matchMedia("(prefers-color-scheme: dark)");
/** @type {(() => void)[]} */
const listeners = [];
/** @type {Palette | null} */
let colours = null;

/** @param {boolean} dark */
function apply(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  colours = null;
  for (const listener of listeners) listener();
}

export function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

export function toggleTheme() {
  apply(!isDark());
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  listeners.push(listener);
}

/**
 * The present values of page.css's colours: the same object until the theme changes.
 * @returns {Palette}
 */
export function palette() {
  if (!colours) {
    const style = getComputedStyle(document.documentElement);
    const pairs = NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
    colours = /** @type {Palette} */ (Object.fromEntries(pairs));
  }
  return colours;
}

system.addEventListener("change", () => apply(system.matches));
apply(system.matches);
