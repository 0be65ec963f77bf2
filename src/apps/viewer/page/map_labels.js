// Places the map's name labels so that they do not overlap, and finds what is under a pointer.

import { fill, stroke, traceRings } from "troupe/map_marks.js";

/** @typedef {import("troupe/map_camera.js").Box} Box */
/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */
/** @typedef {import("troupe/map_marks.js").Pen} Pen */
/** @typedef {import("troupe/map_scene.js").Scene} Scene */
/**
 * @typedef {object} Target Something drawn that has a name and can be picked.
 * @property {Pixel} pixel
 * @property {number} radius
 * @property {Selected} selects
 * @property {keyof typeof KINDS} kind
 * @property {string} text
 * @property {string} more what a hover adds
 * @property {string} [fault] what its label adds
 * @property {boolean} chosen
 */

/**
 * Labels are placed in order of `rank`. A `quiet` one waits to be hovered or selected. `behind` is
 * the pixels by which a thing loses to a body in a pick.
 */
const KINDS = /** @type {const} */ ({
  text: { rank: 0, ink: "text", quiet: false, behind: Infinity },
  actor: { rank: 1, ink: "text", quiet: false, behind: 0 },
  noise: { rank: 2, ink: "sound", quiet: false, behind: 12 },
  object: { rank: 3, ink: "faint", quiet: false, behind: 0.5 },
  sighting: { rank: 4, ink: "clip", quiet: false, behind: 6 },
  door: { rank: 5, ink: "faint", quiet: true, behind: 6 },
  ghost: { rank: 6, ink: "late", quiet: true, behind: 3 },
});

const HEIGHT_PX = 16;
const PADDING_PX = 3;
const REACH_PX = 7;
const MOST_LABELS = 80;
const MOST_CHARACTERS = 60;

/** @param {Target[]} targets @param {Pixel} pixel */
export function targetAt(targets, [x, y]) {
  let [nearest, least] = [/** @type {Target | null} */ (null), Infinity];
  for (const target of targets) {
    const distance = Math.hypot(target.pixel[0] - x, target.pixel[1] - y);
    const score = distance + KINDS[target.kind].behind;
    if (distance <= target.radius + REACH_PX && score < least) [nearest, least] = [target, score];
  }
  return nearest;
}

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {number} left @param {number} top @param {number} width @param {number} height @returns {Box} */
const boxAt = (left, top, width, height) => ({ left, top, right: left + width, bottom: top + height });

/** Where a label might go, best first. @param {Target} target @param {number} width */
function placesFor({ pixel: [x, y], radius, kind, chosen }, width) {
  const gap = radius * 1.4 + (chosen ? 7 : 3);
  const middle = x - width / 2;
  const above = boxAt(middle, y - gap - HEIGHT_PX, width, HEIGHT_PX);
  const below = boxAt(middle, y + gap, width, HEIGHT_PX);
  const right = boxAt(x + gap, y - HEIGHT_PX / 2, width, HEIGHT_PX);
  const left = boxAt(x - gap - width, y - HEIGHT_PX / 2, width, HEIGHT_PX);
  const further = [1, -2, 2, -3].map((rows) =>
    boxAt(middle, y + Math.sign(rows) * gap + rows * (HEIGHT_PX + 2), width, HEIGHT_PX),
  );
  return kind === "text" ? [above, below, ...further, right, left] : [below, right, left, above];
}

/** @param {string} text */
function shorten(text) {
  const characters = [...text.slice(0, 4 * MOST_CHARACTERS).replace(/\s+/g, " ")];
  const kept = characters.slice(0, MOST_CHARACTERS).join("");
  return characters.length > MOST_CHARACTERS ? `${kept}…` : kept;
}

/** @param {Pen} pen @param {Target} target @param {string} text @param {Box} box */
function drawLabel(pen, target, text, box) {
  const { context, colours } = pen;
  const spoken = target.kind === "text";
  context.beginPath();
  context.roundRect(box.left, box.top, box.right - box.left, HEIGHT_PX, 4);
  context.globalAlpha = spoken || target.chosen ? 1 : 0.8;
  fill(pen, colours.floor);
  context.globalAlpha = 1;
  if (spoken) stroke(pen, colours.faint, 1);

  const y = box.top + HEIGHT_PX / 2 + 0.5;
  context.textAlign = "left";
  context.fillStyle = target.chosen ? colours.accent : colours[KINDS[target.kind].ink];
  context.fillText(text, box.left + PADDING_PX, y);
  if (!target.fault) return;
  context.textAlign = "right";
  context.fillStyle = colours.late;
  context.fillText(target.fault, box.right - PADDING_PX, y);
}

/** @param {Pen} pen @param {Scene} scene @param {Target[]} targets @param {string} family */
export function drawLabels(pen, { camera, crowded }, targets, family) {
  const { context } = pen;
  for (const { pixel, radius, kind } of targets.filter(({ chosen }) => chosen)) {
    if (kind === "noise" || kind === "sighting") continue;
    traceRings(pen, [pixel], Math.max(radius, 5) * 1.6 + 2);
    stroke(pen, pen.colours.accent, 1.5);
  }

  const wanted = targets
    .filter(({ kind, chosen }) => chosen || kind === "text" || !(crowded || KINDS[kind].quiet))
    .filter(({ pixel }) => camera.sees(pixel))
    .sort((a, b) => Number(b.chosen) - Number(a.chosen) || KINDS[a.kind].rank - KINDS[b.kind].rank)
    .slice(0, MOST_LABELS);
  /** @type {Box[]} */
  const labels = [];
  const bodies = (crowded ? wanted : targets)
    .filter(({ kind }) => kind === "actor" || kind === "object" || kind === "ghost")
    .map(({ pixel: [x, y], radius }) => boxAt(x - radius, y - radius, 2 * radius, 2 * radius));
  /** @param {Box} box */
  const fits = (box) => camera.sees([box.left, box.top]) && camera.sees([box.right, box.bottom]);

  context.textBaseline = "middle";
  for (const target of wanted) {
    const text = shorten(target.text);
    context.font = `${target.kind === "actor" || target.chosen ? 600 : 400} 12px ${family}`;
    const whole = target.fault ? `${text}  ${target.fault}` : text;
    const width = context.measureText(whole).width + 2 * PADDING_PX;
    const places = placesFor(target, width).filter(fits);
    const legible = places.filter((place) => !labels.some((other) => overlap(place, other)));
    const free = legible.find((place) => !bodies.some((other) => overlap(place, other)));
    const box = free ?? (target.chosen ? (legible[0] ?? places[0]) : undefined);
    if (!box) continue;
    labels.push(box);
    drawLabel(pen, target, text, box);
  }
}
