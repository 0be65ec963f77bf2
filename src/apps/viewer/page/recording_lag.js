// An entity's lag as a curve: exact at the start of each operation, and linear in between.

import { groupRows, once } from "troupe/sheets.js";

/**
 * @param {Op[]} late Those that it performed late.
 * @param {Op[]} own All that have it as their actor.
 * @param {Episode[]} episodes
 * @param {number} end_ms
 */
function curve(late, own, episodes, end_ms) {
  /** @type {[number, number][]} */
  const corners = [];
  if (!late.length && !episodes.length) return corners;
  for (const op of new Set([
    ...late,
    ...own.filter((op) => op.lag_ms === 0 && op.sim_end_ms > op.sim_ms),
  ])) {
    if (op.start_ms !== null) corners.push([op.start_ms, op.lag_ms ?? 0]);
    if (op.kind === "route" && op.end_ms !== null)
      corners.push([op.end_ms, Math.max(op.end_ms - op.sim_end_ms, 0)]);
  }
  for (const { start_ms, end_ms: over_ms, peak_ms, recovered_by } of episodes) {
    const until = over_ms ?? Math.max(end_ms, start_ms);
    const within = corners.filter(([ms]) => ms >= start_ms && ms <= until);
    // The recording has an episode's peak, but not its moment.
    if (!within.some(([, lag]) => lag >= peak_ms - 1)) {
      corners.push([over_ms === null ? until : Math.min(start_ms + peak_ms, until), peak_ms]);
    }
    // An episode also ends with the session, however great the lag.
    const recovered = over_ms !== null && (over_ms < end_ms || recovered_by !== null);
    if (recovered && !within.some(([ms]) => ms === over_ms)) corners.push([over_ms, 0]);
  }
  corners.sort((a, b) => a[0] - b[0]);
  /** @type {[number, number][]} */
  const joined = [];
  corners.forEach(([ms, lag], i) => {
    const [before_ms, before] = corners[i - 1] ?? [0, 0];
    // Lag grows no faster than the clock.
    if (lag && !before) joined.push([Math.max(ms - lag, before_ms), 0]);
    if (lag || before) joined.push([ms, lag]);
  });
  const last = joined.at(-1);
  if (last?.[1] && last[0] < end_ms) {
    joined.push(
      episodes.some((episode) => episode.end_ms === null) ? [end_ms, last[1]] : [last[0], 0],
    );
  }
  return joined;
}

/**
 * @param {import("troupe/sheets.js").Sheets} sheets
 * @param {Pick<Session, "op" | "opsOn" | "episodes" | "about">} session
 * @returns {Session["lagOf"]}
 */
export function readLag({ drift, episodes }, session) {
  const lateRows = once(() => groupRows(drift.actor));
  const episodeRows = once(() => groupRows(episodes.actor));
  /** @type {Map<string, [number, number][]>} */
  const curves = new Map();
  return (entity) => {
    let found = curves.get(entity);
    if (!found) {
      found = curve(
        (lateRows().get(entity) ?? []).flatMap((row) => session.op(drift.op[row]) ?? []),
        session.opsOn(entity).filter((op) => op.actor === entity),
        (episodeRows().get(entity) ?? []).map((row) => session.episodes[row]),
        session.about.to_ms,
      );
      curves.set(entity, found);
    }
    return found;
  };
}

/**
 * Reads a lag curve between its corners.
 * @param {[number, number][]} corners
 * @param {number} ms
 */
export function lagAt(corners, ms) {
  const next = corners.findIndex(([at]) => at > ms);
  const before = corners[(next < 0 ? corners.length : next) - 1];
  const after = corners[next];
  if (!before || !after) return before?.[1] ?? 0;
  return before[1] + ((after[1] - before[1]) * (ms - before[0])) / (after[0] - before[0]);
}
