// The ruler above the lanes: times, stalls, episodes of drift, and the cursor's handle.
import { clock } from "troupe/format.js";

/**
 * @typedef {import("./timeline_pen.js").Pen} Pen
 * @typedef {import("./timeline_scale.js").Scale} Scale
 */

export const RULER_HEIGHT = 30;
const STRIP = 20;

/** @type {(ms: number, step: number) => string} */
function tickLabel(ms, step) {
  const digits = Math.max(0, 3 - Math.floor(Math.log10(step)));
  return clock(ms).slice(0, digits === 0 ? -4 : digits - 3 || undefined);
}

/**
 * The spans in which anybody is in an episode.
 * @type {(session: Session) => [from: number, to: number][]}
 */
export function driftSpans({ episodes, about }) {
  /** @type {[number, number][]} */
  const spans = [];
  for (const { start_ms, end_ms } of [...episodes].sort((a, b) => a.start_ms - b.start_ms)) {
    const last = spans.at(-1);
    const end = end_ms ?? about.to_ms;
    if (last && start_ms <= last[1]) last[1] = Math.max(last[1], end);
    else spans.push([start_ms, end]);
  }
  return spans;
}

/** @type {(pen: Pen, scale: Scale, session: Session, drifts: [number, number][], cursor: number) => void} */
export function drawRuler(pen, scale, session, drifts, cursor) {
  const { colours } = pen;
  const { step, times } = scale.ticks();
  for (const ms of times) {
    pen.box(scale.x(ms), 4, 1, RULER_HEIGHT, colours.line);
    if (scale.x(ms) < scale.width - 32)
      pen.label(tickLabel(ms, step), scale.x(ms) + 5, 10, 70, colours.faint);
  }
  for (const [from, to] of drifts) {
    if (to < scale.from || from > scale.to) continue;
    pen.box(scale.near(from), RULER_HEIGHT - 4, scale.near(to) - scale.near(from), 3, colours.late);
  }
  for (const { at_ms, for_ms } of session.stalls) {
    const x = scale.near(at_ms);
    pen.hatch(x, STRIP - 3, Math.max(scale.near(at_ms + for_ms) - x, 4), 8, colours.text);
  }
  if (session.divergence) {
    const x = scale.x(session.divergence.at_ms);
    pen.cross(x, STRIP + 1, colours.late);
    pen.label("diverges", x + 8, STRIP + 1, 70, colours.late, true);
  }
  const x = scale.x(cursor);
  pen.path([
    [x - 5, STRIP - 2],
    [x + 5, STRIP - 2],
    [x + 5, STRIP + 4],
    [x, RULER_HEIGHT],
    [x - 5, STRIP + 4],
  ]);
  pen.mark(colours.accent, false);
}

/**
 * Carries the ticks and the stalls down behind the lanes.
 * @type {(pen: Pen, scale: Scale, session: Session, height: number) => void}
 */
export function drawGrid(pen, scale, session, height) {
  for (const ms of scale.ticks().times) pen.box(scale.x(ms), 0, 1, height, pen.colours.line, 0.45);
  for (const { at_ms, for_ms } of session.stalls) {
    const x = scale.near(at_ms);
    pen.box(x, 0, scale.near(at_ms + for_ms) - x, height, pen.colours.text, 0.06);
  }
}
