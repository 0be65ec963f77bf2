// Turns the mouse, fingers and keys on the map into pans, zooms, hovers and picks.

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
/** A press that strays no further than this is a click. */
const SLOP_PX = 4;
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

/** @param {Pixel} a @param {Pixel} b */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {HTMLCanvasElement} canvas @param {Gestures} on */
export function listenForGestures(canvas, on) {
  /** @type {Map<number, Pixel>} */
  const pressed = new Map();
  let dragged = false;

  /** @param {MouseEvent} event @returns {Pixel} */
  const pixelOf = (event) => {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    dragged = pressed.size > 1;
  });
  canvas.addEventListener("pointermove", (event) => {
    const now = pixelOf(event);
    const was = pressed.get(event.pointerId);
    if (!was) return on.hover(now);
    dragged ||= apart(was, now) > SLOP_PX;
    if (!dragged) return;
    pressed.set(event.pointerId, now);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    on.hover(null);
    on.pan((now[0] - was[0]) / pressed.size, (now[1] - was[1]) / pressed.size);
    if (other && apart(was, other) > 0)
      on.zoom(apart(now, other) / apart(was, other), [
        (now[0] + other[0]) / 2,
        (now[1] + other[1]) / 2,
      ]);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && !dragged && event.button === 0) on.pick(pixelOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => on.hover(null));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PX : 1);
      // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
      const power = -pixels * (event.ctrlKey ? 0.01 : 0.002);
      on.zoom(Math.exp(Math.min(Math.max(power, -0.5), 0.5)), pixelOf(event));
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
