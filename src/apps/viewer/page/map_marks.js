// The shapes that the map and its legend share. Each takes many places, to be painted as one path.

/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */
/** @typedef {ReturnType<typeof import("troupe/theme.js").palette>} Colours */
/** @typedef {{ context: CanvasRenderingContext2D, colours: Colours }} Pen */
/** @typedef {{ pixel: Pixel, facing: number }} Spot */

const TURN = 2 * Math.PI;
/** In pixels: a smaller mark has no room for its facing or its outline. */
const DETAILED_RADIUS = 3.5;

export const DASHES = { solid: [], ghost: [3, 2], heard: [7, 4], sight: [0.5, 5] };

/** @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
export function stroke({ context }, colour, width, dashes = DASHES.solid) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.lineJoin = "round";
  context.lineCap = dashes === DASHES.sight ? "round" : "butt";
  context.setLineDash(dashes);
  context.stroke();
}

/** @param {Pen} pen @param {string} colour */
export function fill({ context }, colour) {
  context.fillStyle = colour;
  context.fill();
}

/** @param {Pen} pen @param {Pixel[][]} lines */
export function traceLines({ context }, lines) {
  context.beginPath();
  for (const line of lines)
    line.forEach(([x, y], index) => (index ? context.lineTo(x, y) : context.moveTo(x, y)));
}

/** @param {Pen} pen @param {Pixel[]} pixels @param {number} radius */
export function traceRings({ context }, pixels, radius) {
  context.beginPath();
  for (const [x, y] of pixels) {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, TURN);
  }
}

/** Drops, each pointing the way that it faces. @param {Pen} pen @param {Spot[]} spots @param {number} radius */
function traceDrops({ context }, spots, radius) {
  const tip = radius * 1.6;
  const shoulder = Math.acos(radius / tip);
  context.beginPath();
  for (const { pixel, facing } of spots) {
    const [x, y] = pixel;
    const angle = TURN / 4 - (facing * TURN) / 360;
    context.moveTo(x + tip * Math.cos(angle), y + tip * Math.sin(angle));
    context.arc(x, y, radius, angle + shoulder, angle + TURN - shoulder);
    context.closePath();
  }
}

/** @param {Pen} pen @param {Spot[]} spots @param {number} radius @param {string} colour */
export function markActors(pen, spots, radius, colour = pen.colours.text) {
  if (radius < DETAILED_RADIUS) {
    pen.context.fillStyle = colour;
    for (const { pixel } of spots)
      pen.context.fillRect(pixel[0] - radius, pixel[1] - radius, 2 * radius, 2 * radius);
    return;
  }
  traceDrops(pen, spots, radius);
  if (radius > 2 * DETAILED_RADIUS) stroke(pen, pen.colours.floor, 3);
  fill(pen, colour);
}

/** @param {Pen} pen @param {Spot[]} spots @param {number} radius */
export function markGhosts(pen, spots, radius) {
  if (radius < DETAILED_RADIUS) {
    const half = radius + 1;
    pen.context.setLineDash(DASHES.solid);
    Object.assign(pen.context, { strokeStyle: pen.colours.late, lineWidth: 1, lineJoin: "miter" });
    for (const { pixel } of spots)
      pen.context.strokeRect(pixel[0] - half, pixel[1] - half, 2 * half, 2 * half);
    return;
  }
  traceDrops(pen, spots, radius);
  const small = radius < 2 * DETAILED_RADIUS;
  stroke(pen, pen.colours.late, small ? 1 : 1.5, small ? DASHES.solid : DASHES.ghost);
}

/** @param {Pen} pen @param {Spot[]} spots @param {number} radius @param {string} colour */
export function markObjects(pen, spots, radius, colour = pen.colours.other) {
  const half = radius * 0.8;
  pen.context.beginPath();
  for (const { pixel } of spots)
    pen.context.rect(pixel[0] - half, pixel[1] - half, 2 * half, 2 * half);
  fill(pen, pen.colours.floor);
  stroke(pen, colour, radius < DETAILED_RADIUS ? 1 : 2);
}

/** @param {Pen} pen @param {Spot[]} spots @param {number} radius @param {string} colour */
export function markCarried(pen, spots, radius, colour = pen.colours.other) {
  const half = radius * 0.65;
  pen.context.beginPath();
  for (const [x, y] of spots.map((spot) => spot.pixel)) {
    pen.context.moveTo(x, y - half);
    pen.context.lineTo(x + half, y);
    pen.context.lineTo(x, y + half);
    pen.context.lineTo(x - half, y);
    pen.context.closePath();
  }
  stroke(pen, pen.colours.floor, 2);
  fill(pen, colour);
}

/** Lines that end in an arrow. @param {Pen} pen @param {Pixel[][]} lines @param {string} colour @param {number} width */
export function markRoutes(pen, lines, colour = pen.colours.route, width = 1.5) {
  /** @type {Pixel[][]} */
  const heads = [];
  for (const line of lines) {
    const end = line.at(-1);
    const from = end && line.filter(([x, y]) => x !== end[0] || y !== end[1]).at(-1);
    if (!end || !from) continue;
    const back = Math.atan2(from[1] - end[1], from[0] - end[0]);
    /** @param {number} angle @returns {Pixel} */
    const barb = (angle) => [end[0] + 7 * Math.cos(angle), end[1] + 7 * Math.sin(angle)];
    heads.push([barb(back - 0.5), end, barb(back + 0.5)]);
  }
  traceLines(pen, [...lines, ...heads]);
  stroke(pen, colour, width);
}

/** @param {Pen} pen @param {Pixel} pixel @param {number} radius */
export function markNoise(pen, pixel, radius) {
  traceRings(pen, [pixel], radius);
  stroke(pen, pen.colours.sound, 2);
  traceRings(pen, [pixel], radius + 4);
  stroke(pen, pen.colours.sound, 1);
}

/** A badge: a tick for one who heard, a cross for one who did not. @param {Pen} pen @param {Pixel} pixel @param {boolean} heard */
export function markListener(pen, [x, y], heard) {
  const { sound, floor, faint } = pen.colours;
  traceRings(pen, [[x, y]], 6);
  fill(pen, heard ? sound : floor);
  stroke(pen, heard ? floor : faint, 1);
  const { context } = pen;
  context.beginPath();
  if (heard) {
    context.moveTo(x - 3, y);
    context.lineTo(x - 1, y + 2.5);
    context.lineTo(x + 3, y - 2.5);
  } else {
    for (const side of [-2.5, 2.5]) {
      context.moveTo(x - side, y - 2.5);
      context.lineTo(x + side, y + 2.5);
    }
  }
  stroke(pen, heard ? floor : faint, 1.5);
}

/**
 * An open door is a leaf swung aside, a shut one a bar, and a locked one a bar with a padlock.
 * @param {Pen} pen @param {Pixel} hinge @param {Pixel} latch
 * @param {{ open: boolean, locked: boolean }} state @param {number} width
 */
export function markDoor(pen, hinge, latch, { open, locked }, width) {
  const { context, colours } = pen;
  const length = Math.hypot(latch[0] - hinge[0], latch[1] - hinge[1]);
  const shut = Math.atan2(latch[1] - hinge[1], latch[0] - hinge[0]);
  const swung = shut + 1.25;
  /** @type {Pixel} */
  const edge = [hinge[0] + length * Math.cos(swung), hinge[1] + length * Math.sin(swung)];
  traceLines(pen, [[hinge, open ? edge : latch]]);
  stroke(pen, colours.other, open ? Math.min(width, 2) : width);
  if (open) {
    context.beginPath();
    context.arc(hinge[0], hinge[1], length, shut, swung);
    stroke(pen, colours.other, 0.75, DASHES.ghost);
  }
  if (!locked) return;
  const [x, y] = [(hinge[0] + latch[0]) / 2, (hinge[1] + latch[1]) / 2];
  traceRings(pen, [[x, y]], 7.5);
  fill(pen, colours.floor);
  traceRings(pen, [[x, y - 2]], 2.5);
  stroke(pen, colours.text, 1.5);
  context.fillStyle = colours.text;
  context.fillRect(x - 4, y - 1, 8, 6);
}

/** @param {Pen} pen @param {Pixel} pixel @param {number} radius */
export function markDemolition(pen, [x, y], radius) {
  const spikes = 20;
  pen.context.beginPath();
  for (let spike = 0; spike < spikes; spike++) {
    const [angle, reach] = [(spike * TURN) / spikes, radius * (spike % 2 ? 0.72 : 1)];
    pen.context.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
  }
  pen.context.closePath();
  stroke(pen, pen.colours.faint, 1);
}
