// Poses, variables and doors at any moment, as record/course.c and record/trend.c work them out.

import { firstAbove, groupRows } from "troupe/sheets.js";

const EXISTS = 1;
const STEADY = 2;
const PAUSED = 4;

/**
 * @param {import("troupe/sheets.js").Sheets} sheets
 * @returns {Pick<Session, "poseAt" | "varsAt" | "doorAt">}
 */
export function readWorld(sheets) {
  const { entities, paths, doors } = sheets;
  const { x, y, z } = sheets.points;
  const numbers = new Map(entities.name.map((name, i) => [name, i]));
  const doorRows = groupRows(doors.name);

  /** Where each entity's rows begin, by sheet. @type {Record<string, number[]>} */
  const starts = {};
  for (const name of ["shown", "decided", "shown_vars", "decided_vars"]) {
    let sum = 0;
    starts[name] = [0, ...entities[name].map((count) => (sum += count))];
  }

  // Only differences within one path mean anything.
  const walked = new Float64Array(x.length);
  for (let i = 1; i < x.length; i++) {
    const squared = (x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2 + (z[i] - z[i - 1]) ** 2;
    walked[i] = walked[i - 1] + Math.round(Math.sqrt(squared));
  }

  /** @type {(i: number) => Point} */
  const point = (i) => [x[i] / 1000, y[i] / 1000, z[i] / 1000];

  /** @type {(entity: string, us: number, side: Side) => number} */
  const rowAt = (entity, us, side) => {
    const number = numbers.get(entity);
    if (number === undefined) return -1;
    const first = starts[side][number];
    const next = firstAbove(sheets[side].at, us, first, starts[side][number + 1]);
    return next > first ? next - 1 : -1;
  };

  /** @type {(poses: import("troupe/sheets.js").Sheet, row: number, us: number) => Pose} */
  const ownPose = (poses, row, us) => {
    const path = poses.path[row];
    let facing = poses.facing[row] / 1000;
    if (!path) {
      return {
        at: [poses.x[row] / 1000, poses.y[row] / 1000, poses.z[row] / 1000],
        facing,
        parent: null,
        ahead: [],
      };
    }
    const first = paths.end[path - 2] ?? 0;
    const last = paths.end[path - 1] - 1;
    const time = poses.along[row] + (poses.flags[row] & PAUSED ? 0 : us - poses.at[row]);
    const part = poses.lasts[row] ? Math.min(Math.max(time / poses.lasts[row], 0), 1) : 1;
    const reach = walked[first] + part * (walked[last] - walked[first]);
    const next = firstAbove(walked, reach, first + 1, last + 1);
    const at = point(next - 1);
    const ahead = [];
    if (next <= last) {
      const share = (reach - walked[next - 1]) / (walked[next] - walked[next - 1]);
      const to = point(next);
      for (let k = 0; k < 3; k++) at[k] += (to[k] - at[k]) * share;
      ahead.push(at);
      for (let i = next; i <= last; i++) ahead.push(point(i));
    }
    at[1] += (4 * poses.arc[row] * part * (1 - part)) / 1000;
    for (let i = Math.min(next, last); i > first && !(poses.flags[row] & STEADY); i--) {
      if (x[i] === x[i - 1] && z[i] === z[i - 1]) continue;
      facing = ((Math.atan2(x[i] - x[i - 1], z[i] - z[i - 1]) * 180) / Math.PI + 360) % 360;
      break;
    }
    return { at, facing, parent: null, ahead };
  };

  /** @type {(vars: import("troupe/sheets.js").Sheet, row: number, us: number) => number} */
  const advance = (vars, row, us) => {
    const span = Math.max(us - vars.at[row] + vars.age[row], 0);
    const change = Math.floor((vars.rate[row] * span + vars.carry[row]) / 1e12);
    const milli = Math.round(vars.value[row] * 1000) + change;
    return Math.min(Math.max(milli, vars.min[row] ?? -Infinity), vars.max[row] ?? Infinity) / 1000;
  };

  return {
    poseAt(entity, ms, side) {
      const us = Math.round(ms * 1000);
      const poses = sheets[side];
      const row = rowAt(entity, us, side);
      if (row < 0 || !(poses.flags[row] & EXISTS)) return null;
      let carrier = row;
      for (let depth = 0; poses.parent[carrier] !== null && depth < numbers.size; depth++) {
        const above = rowAt(poses.parent[carrier], us, side);
        if (above < 0) break;
        carrier = above;
      }
      const pose = ownPose(poses, carrier, us);
      return carrier === row ? pose : { ...pose, parent: poses.parent[row], ahead: [] };
    },

    varsAt(entity, ms, side) {
      const us = Math.round(ms * 1000);
      const vars = sheets[`${side}_vars`];
      const number = numbers.get(entity);
      if (number === undefined) return {};
      const [first, end] = starts[`${side}_vars`].slice(number, number + 2);
      const found = new Map();
      for (let row = first; row < end && vars.at[row] <= us; row++) {
        const value = vars.value[row];
        if (vars.name[row] === null) found.clear();
        else if (value === null) found.delete(vars.name[row]);
        else
          found.set(
            vars.name[row],
            vars.rate[row] && typeof value === "number" ? advance(vars, row, us) : value,
          );
      }
      return Object.fromEntries([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
    },

    doorAt(door, ms) {
      const us = Math.round(ms * 1000);
      let last = -1;
      for (const row of doorRows.get(door) ?? []) if (last < 0 || doors.at[row] <= us) last = row;
      return { open: Boolean(doors.open[last]), locked: Boolean(doors.locked[last]) };
    },
  };
}
