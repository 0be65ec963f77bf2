// The ruler above the lanes: times, stalls, episodes of drift, and the cursor's handle.
import { clock } from "troupe/format.js";

/**
 * @typedef {import("./timeline_pen.js").Pen} Pen
 * @typedef {import("./timeline_scale.js").Scale} Scale
 * @typedef {[from: number, to: number]} Span
 * @typedef {{ drifts: Span[], stalls: Span[], divergence: Divergence | null }} Troubles
 */

export const RULER_HEIGHT = 30;
const STRIP = 20;

/** @type {(ms: number, step: number) => string} */
function tickLabel(ms, step) {
  const digits = Math.max(0, 3 - Math.floor(Math.log10(step)));
  return clock(ms).slice(0, digits === 0 ? -4 : digits - 3 || undefined);
}

/** @type {(spans: Span[]) => Span[]} */
function merge(spans) {
  /** @type {Span[]} */
  const merged = [];
  for (const [from, to] of spans.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

/**
 * Spans that overlap become one: each tick behind a stall is late too.
 * @type {(session: Session) => Troubles}
 */
export function findTroubles({ episodes, stalls, divergence, about }) {
  return {
    drifts: merge(episodes.map(({ start_ms, end_ms }) => [start_ms, end_ms ?? about.to_ms])),
    stalls: merge(stalls.map(({ at_ms, for_ms }) => [at_ms, at_ms + for_ms])),
    divergence,
  };
}

/** @type {(pen: Pen, scale: Scale, troubles: Troubles, cursor: number) => void} */
export function drawRuler(pen, scale, { drifts, stalls, divergence }, cursor) {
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
  for (const [from, to] of stalls) {
    if (to < scale.from || from > scale.to) continue;
    const x = scale.near(from);
    pen.hatch(x, STRIP - 3, Math.max(scale.near(to) - x, 4), 8, colours.text);
  }
  if (divergence) {
    const x = scale.x(divergence.at_ms);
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
 * @type {(pen: Pen, scale: Scale, troubles: Troubles, height: number) => void}
 */
export function drawGrid(pen, scale, { stalls }, height) {
  for (const ms of scale.ticks().times) pen.box(scale.x(ms), 0, 1, height, pen.colours.line, 0.45);
  for (const [from, to] of stalls) {
    if (to < scale.from || from > scale.to) continue;
    const x = scale.near(from);
    pen.box(x, 0, scale.near(to) - x, height, pen.colours.text, 0.06);
  }
}
