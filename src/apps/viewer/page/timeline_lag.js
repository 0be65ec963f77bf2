// An entity's lag, as a curve along the foot of its lane.
import { ROW, firstWhere } from "troupe/timeline_lanes.js";

/**
 * @typedef {import("./timeline_bars.js").Frame} Frame
 * @typedef {import("./timeline_lanes.js").Lane} Lane
 * @typedef {import("./timeline_pen.js").Pen} Pen
 * @typedef {{ corners: [ms: number, lag_ms: number][], peak: number }} Curve
 */

/** The curve fills its strip at the entity's own peak, but never for less than this. */
const LEAST_PEAK_MS = 250;

/** @type {WeakMap<Lane, Curve>} */
const curves = new WeakMap();

/** @type {(session: Session, lane: Lane) => Curve} */
function curveOf(session, lane) {
  let curve = curves.get(lane);
  if (!curve) {
    const corners = session.lagOf(lane.entity ?? "");
    curve = {
      corners,
      peak: corners.reduce((most, [, lag]) => Math.max(most, lag), LEAST_PEAK_MS),
    };
    curves.set(lane, curve);
  }
  return curve;
}

/** @type {(session: Session, lane: Lane, ms: number) => number} */
export function lagAt(session, lane, ms) {
  const { corners } = curveOf(session, lane);
  const next = firstWhere(corners, ([at]) => at > ms);
  const before = corners[next - 1];
  const after = corners[next];
  if (!before || !after) return before?.[1] ?? 0;
  return before[1] + ((after[1] - before[1]) * (ms - before[0])) / (after[0] - before[0]);
}

/** @type {(pen: Pen, points: [number, number][], base: number) => void} */
export function drawCurve(pen, points, base) {
  const first = points[0];
  const last = points.at(-1);
  if (!first || !last) return;
  pen.path([[first[0], base], ...points, [last[0], base]]);
  pen.context.fillStyle = pen.colours.late;
  pen.context.globalAlpha = 0.16;
  pen.context.fill();
  pen.context.globalAlpha = 1;
  pen.context.beginPath();
  points.forEach(([x, y], index) => {
    if (y === base && points[index - 1]?.[1] === base) pen.context.moveTo(x, y);
    else pen.context.lineTo(x, y);
  });
  pen.stroke(pen.colours.late, [], 1.25);
}

/** @type {(frame: Frame, lane: Lane) => void} */
export function drawLag({ pen, scale, session, scroll }, lane) {
  const { corners, peak } = curveOf(session, lane);
  const base = lane.top + lane.height - scroll - 2;
  const shown = corners.slice(
    Math.max(firstWhere(corners, ([ms]) => ms >= scale.from) - 1, 0),
    firstWhere(corners, ([ms]) => ms > scale.to) + 1,
  );
  drawCurve(
    pen,
    shown.map(([ms, lag]) => [scale.x(ms), base - (lag / peak) * ROW.lagHeight]),
    base,
  );
}
