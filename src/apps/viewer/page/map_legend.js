// The map's legend, which lists only the marks that the session can show.

import { contextOf, hatch } from "troupe/map_ground.js";
import * as marks from "troupe/map_marks.js";

/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */
/** @typedef {import("troupe/map_marks.js").Pen} Pen */

const WIDTH_PX = 22;
const HEIGHT_PX = 18;
/** @type {Pixel} */
const MIDDLE = [11, 9];
/** @type {[Pixel, Pixel]} */
const ACROSS = [
  [1, 9],
  [21, 9],
];
const SPOT = [{ pixel: MIDDLE, facing: 90 }];

/** @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
function line(pen, colour, width, dashes) {
  marks.traceLines(pen, [ACROSS]);
  marks.stroke(pen, colour, width, dashes);
}

/** @param {Pen} pen */
function noFloor(pen) {
  const colours = { ...pen.colours, line: pen.colours.faint };
  hatch({ ...pen, colours }, { width: WIDTH_PX, height: HEIGHT_PX }, [2, 3, 18, 12]);
}

/** @param {Session} session @returns {[text: string, needed: boolean, draw: (pen: Pen) => void][]} */
function entriesFor({ entities, ops, noises, storeys, demolitions }) {
  const kinds = new Set(ops.map((op) => op.kind));
  const doors = storeys.some((storey) => storey.doors.length);
  /** @param {boolean} heard */
  const anyone = (heard) => noises.some(({ listeners }) => listeners.some((l) => l.heard === heard));
  const [open, shut, locked] = [
    { open: true, locked: false },
    { open: false, locked: false },
    { open: false, locked: true },
  ];
  return [
    ["as shown", true, (pen) => marks.markActors(pen, SPOT, 5.5)],
    ["as decided", true, (pen) => marks.markGhosts(pen, SPOT, 5.5)],
    ["object", entities.some(({ actor }) => !actor), (pen) => marks.markObjects(pen, SPOT, 5.5)],
    ["carried", kinds.has("parent"), (pen) => marks.markCarried(pen, SPOT, 8)],
    ["route", kinds.has("route") || kinds.has("move"), (pen) => marks.markRoutes(pen, [ACROSS])],
    ["no floor", storeys.some(({ ground }) => ground?.squares.includes(0)), noFloor],
    ["open", doors, (pen) => marks.markDoor(pen, [4, 2], [19, 2], open, 3)],
    ["shut", doors, (pen) => marks.markDoor(pen, ...ACROSS, shut, 4)],
    ["locked", doors, (pen) => marks.markDoor(pen, ...ACROSS, locked, 4)],
    ["demolished", demolitions.length > 0, (pen) => marks.markDemolition(pen, MIDDLE, 8)],
    ["noise", noises.length > 0, (pen) => marks.markNoise(pen, MIDDLE, 3.5)],
    ["heard", anyone(true), (pen) => marks.markListener(pen, MIDDLE, true)],
    ["not heard", anyone(false), (pen) => marks.markListener(pen, MIDDLE, false)],
    ["sees", kinds.has("see"), (pen) => line(pen, pen.colours.clip, 2.5, marks.DASHES.sight)],
  ];
}

/**
 * Fills a list, and returns what paints its marks.
 * @param {HTMLElement} list @param {Session} session
 * @returns {(colours: Pen["colours"]) => void}
 */
export function mountLegend(list, session) {
  const entries = entriesFor(session)
    .filter(([, needed]) => needed)
    .map(([text, , draw]) => {
      const item = list.appendChild(document.createElement("li"));
      const canvas = document.createElement("canvas");
      item.append(canvas, text);
      return { canvas, draw };
    });
  let painted = "";
  return (colours) => {
    const look = JSON.stringify([colours, devicePixelRatio]);
    if (look === painted) return;
    painted = look;
    for (const { canvas, draw } of entries) {
      canvas.width = Math.round(WIDTH_PX * devicePixelRatio);
      canvas.height = Math.round(HEIGHT_PX * devicePixelRatio);
      const context = contextOf(canvas);
      context.scale(devicePixelRatio, devicePixelRatio);
      draw({ context, colours });
    }
  };
}
