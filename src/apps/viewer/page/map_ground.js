// Draws the scenery: the floor, walls and demolitions of a storey, or a grid on open ground.

import { markDemolition, stroke, traceLines } from "troupe/map_marks.js";
import { isOn } from "troupe/map_scene.js";

/** @typedef {import("troupe/map_camera.js").Camera} Camera */
/** @typedef {import("troupe/map_marks.js").Pen} Pen */
/** @typedef {NonNullable<Storey["ground"]>} Ground */
/** @typedef {Session["demolitions"]} Demolitions */

const WALL = 1;
const FLOOR = 2;
const GRID_GAP_PX = 24;
const HATCH_GAP_PX = 8;

/** The squares, with each wall that a demolition touches made floor. @param {Ground} ground @param {Demolitions} demolitions */
function demolish({ x, z, step, columns, squares }, demolitions) {
  const left = squares.slice();
  const rows = squares.length / columns;
  for (const { at, radius } of demolitions) {
    const [u, v, reach] = [(at[0] - x) / step, (at[2] - z) / step, radius / step];
    const [lastColumn, lastRow] = [Math.min(u + reach, columns - 1), Math.min(v + reach, rows - 1)];
    for (let row = Math.max(Math.floor(v - reach), 0); row <= lastRow; row++)
      for (let column = Math.max(Math.floor(u - reach), 0); column <= lastColumn; column++) {
        const across = Math.max(column - u, u - column - 1, 0);
        const down = Math.max(row - v, v - row - 1, 0);
        const index = row * columns + column;
        if (left[index] === WALL && Math.hypot(across, down) <= reach) left[index] = FLOOR;
      }
  }
  return left;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/** A picture with a pixel a square. @param {Ground} ground @param {Demolitions} demolitions @param {Pen["colours"]} colours */
function paintSquares(ground, demolitions, colours) {
  const squares = demolish(ground, demolitions);
  const picture = document.createElement("canvas");
  picture.width = ground.columns;
  picture.height = squares.length / ground.columns;
  const context = contextOf(picture);
  // The canvas is what knows how to read a CSS colour.
  const inks = ["transparent", colours.wall, colours.floor].map((colour) => {
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    return new Uint32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0] ?? 0;
  });
  const image = context.createImageData(picture.width, picture.height);
  const pixels = new Uint32Array(image.data.buffer);
  squares.forEach((square, index) => (pixels[index] = inks[square] ?? 0));
  context.putImageData(image, 0, 0);
  return picture;
}

/** @param {Pen} pen @param {Camera} camera */
function drawGrid({ context, colours }, camera) {
  const gap = Math.max(camera.roundLength(GRID_GAP_PX), 1) * camera.scale;
  const [x, y] = camera.toPixel([0, 0, 0]);
  context.fillStyle = colours.floor;
  context.fillRect(0, 0, camera.width, camera.height);
  context.fillStyle = colours.line;
  context.globalAlpha = 0.55;
  for (let at = x % gap; at < camera.width; at += gap)
    context.fillRect(Math.round(at), 0, 1, camera.height);
  for (let at = y % gap; at < camera.height; at += gap)
    context.fillRect(0, Math.round(at), camera.width, 1);
  context.globalAlpha = 1;
}

/** Marks a box as having no floor, wherever none is drawn over it. @param {Pen} pen @param {{ width: number, height: number }} canvas @param {[number, number, number, number]} box */
export function hatch(pen, { width, height }, box) {
  const { context } = pen;
  context.save();
  context.beginPath();
  context.rect(...box);
  context.clip();
  context.beginPath();
  for (let x = 0; x < width + height; x += HATCH_GAP_PX) {
    context.moveTo(x, 0);
    context.lineTo(x - height, height);
  }
  stroke(pen, pen.colours.line, 1);
  context.restore();
}

/** @param {Pen} pen @param {Camera} camera @param {Storey} storey @param {Demolitions} demolitions */
function drawWalls(pen, camera, storey, demolitions) {
  const { context } = pen;
  context.save();
  for (const { at, radius } of demolitions) {
    context.beginPath();
    context.arc(...camera.toPixel(at), radius * camera.scale, 0, 2 * Math.PI);
    context.closePath();
    context.rect(0, 0, camera.width, camera.height);
    context.clip("evenodd");
  }
  traceLines(
    pen,
    storey.walls.map((ends) => ends.map((end) => camera.toPixel(end))),
  );
  stroke(pen, pen.colours.faint, 1.25);
  context.restore();
}

/**
 * Returns what draws the ground on a canvas of its own, and only when it would look different.
 * @param {Session} session
 * @returns {(pen: Pen, camera: Camera, storey: number, ms: number) => void}
 */
export function groundPainter(session) {
  /** @type {{ key: string, picture: HTMLCanvasElement } | null} */
  let squares = null;
  let drawn = "";

  return (pen, camera, index, ms) => {
    const { context, colours } = pen;
    const storey = session.storeysAt(ms)[index];
    const demolitions = session.demolitions.filter(
      (each) => each.at_ms <= ms && isOn(storey, each.at),
    );
    const key = [storey?.from_ms, index, demolitions.length, colours.wall, colours.floor].join();
    const { width, height } = context.canvas;
    const view = [key, camera.x, camera.z, camera.scale, width, height].join();
    if (view === drawn) return;
    drawn = view;

    context.clearRect(0, 0, camera.width, camera.height);
    const ground = storey?.ground;
    if (ground?.squares.length) {
      if (squares?.key !== key)
        squares = { key, picture: paintSquares(ground, demolitions, colours) };
      const side = ground.step * camera.scale;
      const { picture } = squares;
      const [x, y] = camera.toPixel([ground.x, 0, ground.z]);
      const [across, down] = [picture.width * side, picture.height * side];
      hatch(pen, camera, [x + 1, y + 1, across - 2, down - 2]);
      context.imageSmoothingEnabled = side * devicePixelRatio < 2;
      context.drawImage(picture, x, y, across, down);
    } else {
      drawGrid(pen, camera);
    }
    if (storey?.walls.length) drawWalls(pen, camera, storey, demolitions);
    for (const { at, radius } of demolitions)
      markDemolition(pen, camera.toPixel(at), Math.max(Math.max(radius, 0.5) * camera.scale, 5));
  };
}
