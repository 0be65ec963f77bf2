// Turns the mouse, fingers and keys on the map into pans, zooms, hovers and picks.

import { followPointers, pixelOf } from "troupe/pointer.js";

/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */
/**
 * @typedef {object} Gestures
 * @property {(right: number, down: number) => void} pan
 * @property {(factor: number, about?: Pixel) => void} zoom
 * @property {() => void} fit
 * @property {(storeys: number) => void} climb
 * @property {(pixel: Pixel | null) => void} hover
 * @property {(pixel: Pixel) => void} pick
 */

export const ZOOM_STEP = 1.5;
const PAN_STEP_PX = 60;
const WHEEL_LINE_PX = 30;

/** The arrows are left to step through time. @type {Record<string, (on: Gestures) => void>} */
const KEYS = {
  w: (on) => on.pan(0, PAN_STEP_PX),
  a: (on) => on.pan(PAN_STEP_PX, 0),
  s: (on) => on.pan(0, -PAN_STEP_PX),
  d: (on) => on.pan(-PAN_STEP_PX, 0),
  "+": (on) => on.zoom(ZOOM_STEP),
  "=": (on) => on.zoom(ZOOM_STEP),
  "-": (on) => on.zoom(1 / ZOOM_STEP),
  0: (on) => on.fit(),
  pageup: (on) => on.climb(1),
  pagedown: (on) => on.climb(-1),
};

/** @param {HTMLCanvasElement} canvas @param {Gestures} on */
export function listenForGestures(canvas, on) {
  followPointers(canvas, on);
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : 1);
      // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
      const power = -pixels * (event.ctrlKey ? 0.01 : 0.002);
      on.zoom(Math.exp(Math.min(Math.max(power, -0.5), 0.5)), pixelOf(canvas, event));
    },
    { passive: false },
  );
  canvas.parentElement?.addEventListener("keydown", (event) => {
    const act = KEYS[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    act(on);
  });
}
