// The timeline's tooltip, and its text.
import { clock, duration } from "troupe/format.js";

/** @type {(from: number, to: number | null) => string} */
function span(from, to) {
  if (to === null) return `from ${clock(from)}`;
  return to > from ? `${clock(from)} to ${clock(to)}` : `at ${clock(from)}`;
}

/** @type {(hit: import("./timeline_bars.js").Hit, others: number) => string[]} */
export function describeHit({ op, note }, others) {
  const unplayed = op.withdrawn ? "withdrawn" : "not played when the recording stops";
  const why = op.lag_cause ? ` (${op.lag_cause})` : "";
  return [
    `op ${op.op}: ${op.actor ?? ""} ${op.summary}`,
    note,
    `decided ${span(op.sim_ms, op.sim_end_ms)}`,
    op.start_ms === null ? unplayed : `played ${span(op.start_ms, op.end_ms)}`,
    op.lag_ms ? `${duration(op.lag_ms)} late${why}` : "",
    others > 0 ? `${others} more here: click again for the next` : "",
  ];
}

/**
 * What the ruler marks within `slack` of a moment.
 * @type {(session: Session, ms: number, slack: number) => string[]}
 */
export function describeMoment({ stalls, episodes }, ms, slack) {
  /** @type {(from: number, to: number) => boolean} */
  const covers = (from, to) => ms >= from - slack && ms <= to + slack;
  const late = episodes.filter((episode) => covers(episode.start_ms, episode.end_ms ?? Infinity));
  return [
    clock(ms),
    ...stalls
      .filter((stall) => covers(stall.at_ms, stall.at_ms + stall.for_ms))
      .slice(0, 1)
      .map((stall) => `${stall.thread} stall of ${duration(stall.for_ms)}`),
    ...late.slice(0, 4).map((e) => `${e.actor} lags by up to ${duration(e.peak_ms)} (${e.cause})`),
    late.length > 4 ? `and ${late.length - 4} more` : "",
  ];
}

/**
 * Shows the lines beside the pointer, within the window. With none, it hides.
 * @type {(tip: HTMLElement, lines: string[], pointer: MouseEvent) => void}
 */
export function showTip(tip, lines, { clientX, clientY }) {
  tip.hidden = lines.length === 0;
  tip.replaceChildren(
    ...lines
      .filter(Boolean)
      .map((textContent) => Object.assign(document.createElement("div"), { textContent })),
  );
  const fitsBelow = clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(Math.min(clientX + 12, innerWidth - tip.offsetWidth - 6), 0)}px`;
  tip.style.top = `${fitsBelow ? clientY + 18 : clientY - tip.offsetHeight - 12}px`;
}
