// Draws what has just happened, fading as it ages: noises, sightings and `ui` text.

import * as marks from "troupe/map_marks.js";
import { isOn, pointsOf, stretchesOf } from "troupe/map_scene.js";

/** @typedef {import("troupe/map_labels.js").Target} Target */
/** @typedef {import("troupe/map_marks.js").Pen} Pen */
/** @typedef {import("troupe/map_scene.js").Scene} Scene */
/** @typedef {{ at_ms: number, op: Op }} Shown */
/** @typedef {{ sightings: Shown[], texts: Shown[] }} Events */

const LINGER_MS = 2000;
const TEXT_LINGER_MS = 3000;
/** Of each kind. The selection's are drawn whatever their number. */
const MOST_AT_ONCE = 24;
const MOST_LISTENERS = 24;
/** With more noises than this, their ranges would hide the level. */
const MOST_RANGES = 2;

/** @param {Session} session @returns {Events} */
export function eventsOf(session) {
  /** @param {string} kind */
  const shown = (kind) =>
    session.ops
      .flatMap((op) => (op.kind === kind && op.start_ms !== null ? { at_ms: op.start_ms, op } : []))
      .sort((a, b) => a.at_ms - b.at_ms);
  return { sightings: shown("see"), texts: shown("ui") };
}

/**
 * Those of the last `span` milliseconds, newest first.
 * @template {{ at_ms: number }} T
 * @param {T[]} byTime @param {number} ms @param {number} span
 */
function recent(byTime, ms, span) {
  /** @param {number} limit */
  const countUpTo = (limit) => {
    let [low, high] = [0, byTime.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((byTime[middle]?.at_ms ?? Infinity) <= limit) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return byTime.slice(countUpTo(ms - span), countUpTo(ms)).reverse();
}

/** @param {number} age_ms */
const fade = (age_ms) => 1 - 0.65 * (age_ms / LINGER_MS) ** 2;

/** Where an entity is shown, if on this storey. @param {Scene} scene @param {unknown} name */
function pixelOf({ session, camera, storey, ms }, name) {
  const pose = typeof name === "string" ? session.poseAt(name, ms, "shown") : null;
  return pose && isOn(storey, pose.at) ? camera.toPixel(pose.at) : null;
}

/** The latest of each sound from each source, so that footsteps leave no trail. @param {Scene} scene */
function noisesOf({ session, camera, storey, ms, chosen, op }) {
  const met = new Set();
  let others = 0;
  return recent(session.noises, ms, LINGER_MS).filter((noise) => {
    if (noise.op === op?.op) return true;
    const key = `${noise.sound}\n${noise.source ?? noise.at.join()}`;
    if (met.has(key)) return false;
    met.add(key);
    if (noise.source !== null && chosen.has(noise.source)) return true;
    if (chosen.size && noise.listeners.some(({ name }) => chosen.has(name))) return true;
    const reaches = isOn(storey, noise.at) || noise.listeners.some(({ heard }) => heard);
    const near = camera.sees(camera.toPixel(noise.at), noise.range_m * camera.scale);
    return reaches && near && others++ < MOST_AT_ONCE;
  });
}

/** @param {Scene} scene @param {Noise} noise */
const listenersOf = ({ chosen }, { listeners }) =>
  listeners.length > MOST_LISTENERS
    ? [
        ...listeners.filter(({ heard }) => heard).slice(0, MOST_LISTENERS),
        ...listeners.filter(({ name }) => chosen.has(name)),
      ]
    : listeners;

/** @param {Pen} pen @param {Scene} scene @param {Noise} noise @param {boolean} ranged @returns {Target[]} */
function drawNoise(pen, scene, noise, ranged) {
  const { camera, radius } = scene;
  const alpha = fade(scene.ms - noise.at_ms);
  pen.context.globalAlpha = alpha;
  const ways = listenersOf(scene, noise).flatMap(({ way }) => stretchesOf(scene, way));
  marks.traceLines(pen, ways);
  marks.stroke(pen, pen.colours.sound, 1.5, marks.DASHES.heard);
  if (!isOn(scene.storey, noise.at)) return [];

  const pixel = camera.toPixel(noise.at);
  marks.markNoise(pen, pixel, radius + 4);
  const chosen = noise.op === scene.op?.op;
  if (ranged || chosen) {
    pen.context.globalAlpha = 0.3 * alpha;
    marks.traceRings(pen, [pixel], noise.range_m * camera.scale);
    marks.stroke(pen, pen.colours.sound, 1);
  }
  const heard = noise.listeners.filter((listener) => listener.heard).length;
  const more = `heard by ${heard || "nobody"}`;
  const selects = { op: noise.op };
  return [{ pixel, radius: radius + 8, selects, kind: "noise", text: noise.sound, more, chosen }];
}

/** @param {Pen} pen @param {Scene} scene @param {Shown} sighting @returns {Target[]} */
function drawSighting(pen, scene, { at_ms, op }) {
  const [line] = stretchesOf(scene, pointsOf(op));
  const from = line?.[0] ?? pixelOf(scene, op.actor);
  const to = line?.at(-1) ?? pixelOf(scene, op.detail["source"]);
  if (!from || !to) return [];
  pen.context.globalAlpha = fade(scene.ms - at_ms);
  marks.traceLines(pen, [[from, to]]);
  marks.stroke(pen, pen.colours.clip, 2.5, marks.DASHES.sight);
  /** @type {Target} */
  const target = {
    pixel: [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2],
    radius: 3,
    selects: { op: op.op },
    kind: "sighting",
    text: `${op.actor} sees ${String(op.detail["source"])}`,
    more: "",
    chosen: op === scene.op,
  };
  return [target];
}

/** Text from nobody is a caption at the top. @param {Scene} scene @param {Shown} text @returns {Target[]} */
function placeText(scene, { op }) {
  const source = op.detail["source"] ?? op.actor;
  /** @type {Target["pixel"] | null} */
  const pixel = source ? pixelOf(scene, source) : [scene.camera.width / 2, 4];
  if (!pixel) return [];
  /** @type {Target} */
  const target = {
    pixel,
    radius: scene.radius,
    selects: { op: op.op },
    kind: "text",
    text: `“${String(op.detail["ui"] ?? "")}”`,
    more: "",
    chosen: false,
  };
  return [target];
}

/**
 * Draws what lies under the figures, and returns what draws the badges that lie over them.
 * @param {Pen} pen @param {Scene} scene @param {Events} events
 */
export function drawEvents(pen, scene, events) {
  /** @param {Shown[]} shown @param {number} span */
  const latest = (shown, span) => {
    let others = 0;
    return recent(shown, scene.ms, span).filter(({ op }) => {
      const name = op.actor ?? op.detail["source"];
      if (typeof name !== "string" || scene.chosen.has(name)) return true;
      const pixel = pixelOf(scene, name);
      return pixel && scene.camera.sees(pixel) && others++ < MOST_AT_ONCE;
    });
  };
  const noises = noisesOf(scene);
  const targets = [
    ...latest(events.texts, TEXT_LINGER_MS).flatMap((text) => placeText(scene, text)),
    ...noises.flatMap((noise) => drawNoise(pen, scene, noise, noises.length <= MOST_RANGES)),
    ...latest(events.sightings, LINGER_MS).flatMap((seen) => drawSighting(pen, scene, seen)),
  ];
  pen.context.globalAlpha = 1;

  const drawBadges = () => {
    const selected = noises.filter((noise) => noise.op === scene.op?.op);
    /** @type {Map<string, boolean>} */
    const heardAny = new Map();
    for (const noise of selected.length ? selected : noises)
      for (const { name, heard } of listenersOf(scene, noise))
        if (heard || !scene.crowded || scene.chosen.has(name))
          heardAny.set(name, heard || (heardAny.get(name) ?? false));
    const offset = scene.radius * 0.7 + 3;
    for (const [name, heard] of heardAny) {
      const pixel = pixelOf(scene, name);
      if (pixel) marks.markListener(pen, [pixel[0] - offset, pixel[1] - offset], heard);
    }
  };
  return { targets, drawBadges };
}
