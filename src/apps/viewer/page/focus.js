// The current time and selection, and the animation frame in which every part redraws for them.
import { onThemeChange } from "troupe/theme.js";

/**
 * Time and storey are held within the session, whatever is set.
 * @param {Session} session
 * @returns {FocusStore}
 */
export function createFocus({ about, storeysAt }) {
  /** @type {Focus} */
  let now = { ms: about.from_ms, selected: null, storey: 0, playing: false, speed: 1 };
  /** @type {{draw: Parameters<FocusStore["watch"]>[0], before: Focus | null}[]} */
  const watchers = [];
  let due = false;

  function redraw() {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      for (const watcher of watchers) {
        const before = watcher.before;
        watcher.before = now;
        watcher.draw(now, before);
      }
    });
  }

  onThemeChange(redraw);
  return {
    get now() {
      return now;
    },
    set(change) {
      const next = { ...now, ...change };
      next.ms = Math.max(about.from_ms, Math.min(about.to_ms, next.ms));
      next.storey = Math.max(0, Math.min(storeysAt(next.ms).length - 1, next.storey));
      now = next;
      redraw();
    },
    watch(draw) {
      watchers.push({ draw, before: null });
      redraw();
    },
  };
}
