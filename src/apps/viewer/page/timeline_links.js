// Draws the lines between lanes: the ties of sync groups, and arrows to the selected operation.
import { ROW, laneOfClip, laneOfOp } from "troupe/timeline_lanes.js";

/** @typedef {import("./timeline_bars.js").Frame} Frame */

/** @type {(frame: Frame, lane: import("./timeline_lanes.js").Lane) => number} */
const middleOf = ({ scroll }, lane) => lane.top - scroll + ROW.played + ROW.playedHeight / 2;

/** @type {(frame: Frame) => void} */
export function drawTies(frame) {
  for (const op of frame.synced) {
    const begun = op.clips.filter((clip) => clip.sync > 0 && clip.start_ms !== null);
    for (const sync of new Set(begun.map((clip) => clip.sync))) {
      const members = begun.filter((clip) => clip.sync === sync);
      const knots = members.flatMap((clip) => {
        const lane = laneOfClip(frame.lanes, clip);
        return lane ? [middleOf(frame, lane)] : [];
      });
      const x = Math.round(frame.scale.x(members[0]?.start_ms ?? 0)) + 0.5;
      if (knots.length > 1) frame.pen.tie(x, Math.min(...knots), Math.max(...knots), knots);
    }
  }
}

/** @type {(frame: Frame, from: Op, to: Op, word: "cause" | "blocker") => void} */
function drawArrow(frame, from, to, word) {
  const { pen, scale, lanes, session } = frame;
  const { context } = pen;
  const source = laneOfOp(lanes, session, from, word === "blocker" ? to.blocked_on : null);
  const target = laneOfOp(lanes, session, to);
  if (!source || !target) return;
  const start = to.start_ms ?? to.sim_ms;
  // It leaves from within its bar, so that it has a length even if one ends as the other starts.
  const x1 = scale.x(start);
  const x0 = Math.max(
    scale.x(from.start_ms ?? from.sim_ms),
    Math.min(scale.x(from.end_ms ?? start), x1) - 28,
  );
  const down = source.top <= target.top ? 1 : -1;
  const edge = ROW.playedHeight / 2;
  const y1 = middleOf(frame, target) - down * (edge + 3);
  const y0 = middleOf(frame, source) + (source === target ? -edge : down * edge);
  const bend = source === target ? -16 : down * 16;
  context.beginPath();
  context.moveTo(x0, y0);
  context.bezierCurveTo(x0, y0 + bend, x1, y1 - down * 22, x1, y1 - down * 5);
  pen.stroke(pen.colours.panel, [], 4);
  pen.stroke(pen.colours.accent, word === "blocker" ? [4, 2] : [], 1.75);
  pen.path([
    [x1, y1],
    [x1 - 4.5, y1 - down * 8],
    [x1 + 4.5, y1 - down * 8],
  ]);
  pen.mark(pen.colours.accent, false);
  const both = to.cause === to.blocker;
  const shift = word === "cause" && to.blocker !== null ? 20 : 8;
  pen.label(
    both ? "cause and blocker" : word,
    x1 + 9,
    y1 - down * shift,
    120,
    pen.colours.accent,
    true,
  );
}

/** @type {(frame: Frame) => void} */
export function drawArrows(frame) {
  const op = frame.selected === null ? undefined : frame.session.op(frame.selected);
  if (!op) return;
  const cause =
    op.cause === null || op.cause === op.blocker ? undefined : frame.session.op(op.cause);
  const blocker = op.blocker === null ? undefined : frame.session.op(op.blocker);
  if (cause) drawArrow(frame, cause, op, "cause");
  if (blocker) drawArrow(frame, blocker, op, "blocker");
}
