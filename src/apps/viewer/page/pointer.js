// Turns the mouse and fingers on a canvas into drags, pinches, hovers and picks.

/** @typedef {[x: number, y: number]} Pixel */
/**
 * @typedef {object} Pointing
 * @property {(right: number, down: number) => void} pan
 * @property {(factor: number, about: Pixel) => void} zoom
 * @property {(pixel: Pixel | null, event: MouseEvent) => void} hover
 * @property {(pixel: Pixel) => void} pick
 */

/** A press that strays no further than this is a click. */
const MOUSE_SLOP_PX = 4;
const FINGER_SLOP_PX = 10;

/** @param {Pixel} a @param {Pixel} b */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {HTMLElement} canvas @param {MouseEvent} event @returns {Pixel} */
export function pixelOf(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** @param {HTMLElement} canvas @param {Pointing} on */
export function followPointers(canvas, on) {
  /** @type {Map<number, Pixel>} */
  const pressed = new Map();
  let dragged = false;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(canvas, event));
    dragged = pressed.size > 1;
  });
  canvas.addEventListener("pointermove", (event) => {
    const now = pixelOf(canvas, event);
    const was = pressed.get(event.pointerId);
    if (!was) return on.hover(now, event);
    dragged ||= apart(was, now) > (event.pointerType === "mouse" ? MOUSE_SLOP_PX : FINGER_SLOP_PX);
    if (!dragged) return;
    pressed.set(event.pointerId, now);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    on.hover(null, event);
    on.pan((now[0] - was[0]) / pressed.size, (now[1] - was[1]) / pressed.size);
    if (other && apart(was, other) > 0)
      on.zoom(apart(now, other) / apart(was, other), [
        (now[0] + other[0]) / 2,
        (now[1] + other[1]) / 2,
      ]);
  });
  canvas.addEventListener("pointerup", (event) => {
    const at = pressed.get(event.pointerId);
    pressed.delete(event.pointerId);
    if (at && !dragged && event.button === 0) on.pick(at);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", (event) => on.hover(null, event));
}
