// Draws a scene's doors, routes, objects, actors and ghosts, and lists what to label and pick.

import { duration } from "troupe/format.js";
import * as marks from "troupe/map_marks.js";
import { isOn, pointsOf, stretchesOf } from "troupe/map_scene.js";
import { lagAt } from "troupe/recording_lag.js";

/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */
/** @typedef {import("troupe/map_labels.js").Target} Target */
/** @typedef {import("troupe/map_marks.js").Pen} Pen */
/** @typedef {import("troupe/map_scene.js").Figure} Figure */
/** @typedef {import("troupe/map_scene.js").Scene} Scene */

/** A smaller lag is not worth a label. */
const NOTABLE_LAG_MS = 100;
/** With more figures in view than this, only the selection's label has room for its lag. */
const MOST_LAGS = 16;

/** @param {Pen} pen @param {Scene} scene @returns {Target[]} */
export function drawDoors(pen, { session, camera, storey, ms, chosen }) {
  return (storey?.doors ?? []).flatMap(({ name, ends, thickness }) => {
    const [hinge, latch] = [camera.toPixel(ends[0]), camera.toPixel(ends[1])];
    const radius = Math.hypot(latch[0] - hinge[0], latch[1] - hinge[1]) / 2;
    if (!camera.sees(hinge, 2 * radius)) return [];
    const state = session.doorAt(name, ms);
    marks.markDoor(pen, hinge, latch, state, Math.max(Math.min(thickness, 0.16) * camera.scale, 2));
    /** @type {Target} */
    const target = {
      pixel: [(hinge[0] + latch[0]) / 2, (hinge[1] + latch[1]) / 2],
      radius: Math.min(radius, 12),
      selects: { entity: name },
      kind: "door",
      text: name,
      more: `${state.open ? "open" : "shut"}${state.locked ? ", locked" : ""}`,
      chosen: chosen.has(name),
    };
    return [target];
  });
}

/** @param {Pen} pen @param {Scene} scene */
export function drawRoutes(pen, scene) {
  /** @param {(figure: Figure) => boolean} wanted */
  const routes = (wanted) =>
    scene.figures
      .filter((figure) => figure.shown && !figure.carried && wanted(figure))
      .flatMap(({ pose }) => stretchesOf(scene, [pose.at, ...pose.ahead]));
  const others = routes((figure) => !scene.crowded && !figure.chosen);
  marks.markRoutes(pen, others);

  const points = scene.op ? pointsOf(scene.op) : [];
  if (points.length === 1 && points[0] && isOn(scene.storey, points[0])) {
    marks.traceRings(pen, [scene.camera.toPixel(points[0])], 4);
    marks.fill(pen, pen.colours.accent);
  }
  marks.traceLines(pen, stretchesOf(scene, points));
  pen.context.globalAlpha = 0.25;
  marks.stroke(pen, pen.colours.accent, 8);
  pen.context.globalAlpha = 1;
  const chosen = routes((figure) => figure.chosen);
  marks.markRoutes(pen, chosen, pen.colours.accent, 2.25);
}

/** @param {Pen} pen @param {Figure[]} figures @param {number} scale pixels in a metre */
function drawSolids(pen, figures, scale) {
  const outlines = figures.flatMap(({ entity, shown, carried }) => {
    if (!shown || carried || !entity.footprint.length) return [];
    const angle = (shown.facing * Math.PI) / 180;
    const [sine, cosine] = [Math.sin(angle) * scale, Math.cos(angle) * scale];
    /** @type {Pixel[]} */
    const corners = entity.footprint.map(([x, , z]) => [
      shown.pixel[0] + x * cosine + z * sine,
      shown.pixel[1] + z * cosine - x * sine,
    ]);
    return [corners];
  });
  marks.traceLines(pen, outlines);
  pen.context.globalAlpha = 0.3;
  marks.fill(pen, pen.colours.other);
  pen.context.globalAlpha = 1;
}

/** @param {Pen} pen @param {Figure[]} figures @param {number} radius @param {string} [colour] */
function drawBodies(pen, figures, radius, colour) {
  /** @param {(figure: Figure) => boolean} wanted */
  const spots = (wanted) => figures.filter(wanted).flatMap(({ shown }) => shown ?? []);
  const objects = spots(({ entity, carried }) => !entity.actor && !carried);
  const actors = spots(({ entity }) => entity.actor);
  const loads = spots(({ carried }) => carried);
  marks.markObjects(pen, objects, radius, colour);
  marks.markActors(pen, actors, radius, colour);
  marks.markCarried(pen, loads, radius, colour);
}

/** @param {Pen} pen @param {Figure[]} figures @param {number} radius */
function drawGhosts(pen, figures, radius) {
  const late = figures.filter(({ ghost }) => ghost);
  const ties = late.map(({ shown, ghost }) => (shown && ghost ? [shown.pixel, ghost.pixel] : []));
  marks.traceLines(pen, ties);
  marks.stroke(pen, pen.colours.late, radius > 5 ? 1.75 : 1);
  const ghosts = late.flatMap(({ ghost }) => ghost ?? []);
  marks.markGhosts(pen, ghosts, radius);
}

/** @param {Pen} pen @param {Scene} scene @returns {Target[]} */
export function drawFigures(pen, { session, camera, ms, figures, radius }) {
  const chosen = figures.filter((figure) => figure.chosen);
  const others = figures.filter((figure) => !figure.chosen);
  drawSolids(pen, figures, camera.scale);
  drawGhosts(pen, figures, radius);
  drawBodies(pen, others, radius);
  drawBodies(pen, chosen, Math.max(radius, 5), pen.colours.accent);

  /** @type {Target[]} */
  const targets = [];
  for (const { entity, pose, shown, ghost, carried, chosen } of figures) {
    const selects = { entity: entity.name };
    const text = entity.name;
    if (shown) {
      const kind = entity.actor ? "actor" : "object";
      const more = pose.parent === null ? "" : `${carried ? "carried by" : "on"} ${pose.parent}`;
      const size = carried ? radius * 0.65 : radius;
      const told = entity.actor && (chosen || figures.length <= MOST_LAGS);
      const lag = told ? lagAt(session.lagOf(entity.name), ms) : 0;
      const fault = lag >= NOTABLE_LAG_MS ? `${duration(lag)} behind` : undefined;
      targets.push({ pixel: shown.pixel, radius: size, selects, kind, text, more, fault, chosen });
    }
    if (ghost) {
      const more = "where the simulation has it";
      const alone = chosen && !shown;
      targets.push({ pixel: ghost.pixel, radius, selects, kind: "ghost", text, more, chosen: alone });
    }
  }
  return targets;
}
