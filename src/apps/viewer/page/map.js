// The level from above: joins the camera, the controls and the layers, and follows the selection.

import { Camera } from "troupe/map_camera.js";
import { add, mountControls } from "troupe/map_controls.js";
import { drawEvents, eventsOf } from "troupe/map_events.js";
import { drawDoors, drawFigures, drawRoutes } from "troupe/map_figures.js";
import { listenForGestures } from "troupe/map_gestures.js";
import { contextOf, groundPainter } from "troupe/map_ground.js";
import { drawLabels, targetAt } from "troupe/map_labels.js";
import { boundsOf, isOn, placeOf, sceneAt } from "troupe/map_scene.js";
import { palette } from "troupe/theme.js";

/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */

/** Gives a canvas a pixel for each of the screen's. @param {HTMLCanvasElement} canvas @param {Camera} camera */
function sharpContext(canvas, camera) {
  const width = Math.round(camera.width * devicePixelRatio);
  const height = Math.round(camera.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = contextOf(canvas);
  context.setTransform(width / camera.width, 0, 0, height / camera.height, 0, 0);
  return context;
}

/**
 * Brings a new selection into view, and keeps it there as time passes unless the reader has looked
 * away. Returns the storey to show.
 * @param {Session} session @param {Camera} camera
 * @param {Readonly<Focus>} now @param {Readonly<Focus> | null} before
 */
function follow(session, camera, now, before) {
  const place = placeOf(session, now.selected, now.ms);
  if (!place) return now.storey;
  if (before && JSON.stringify(before.selected) === JSON.stringify(now.selected)) {
    const was = placeOf(session, now.selected, before.ms) ?? place;
    const watched = isOn(session.storeysAt(before.ms)[now.storey], was) && camera.showsWell(was);
    if (before.ms === now.ms || !watched) return now.storey;
  }
  if (!camera.showsWell(place)) camera.centre(place);
  const storey = session.storeysAt(now.ms).findIndex((each) => isOn(each, place));
  return storey < 0 ? now.storey : storey;
}

/** @param {HTMLElement} element @param {Session} session @param {FocusStore} focus */
export function mountMap(element, session, focus) {
  element.classList.add("map");
  const ground = add(element, "canvas", "map-ground");
  const canvas = Object.assign(add(element, "canvas", "map-figures"), {
    tabIndex: 0,
    role: "img",
    ariaLabel: "The level from above. W, A, S and D pan, + and - zoom, and 0 fits it.",
  });
  const camera = new Camera(boundsOf(session));
  const drawGround = groundPainter(session);
  const events = eventsOf(session);
  const { fontFamily } = getComputedStyle(element);
  /** @type {import("troupe/map_labels.js").Target[]} */
  let targets = [];
  /** @type {Pixel | null} */
  let pointer = null;
  /** The focus as last followed. @type {Readonly<Focus> | null} */
  let followed = null;
  let frame = 0;

  function draw() {
    cancelAnimationFrame(frame);
    frame = 0;
    if (!camera.width || !camera.height) return;
    const storey = follow(session, camera, focus.now, followed);
    if (storey !== focus.now.storey) focus.set({ storey });
    followed = { ...focus.now };

    const colours = palette();
    drawGround({ context: sharpContext(ground, camera), colours }, camera, storey, followed.ms);
    const pen = { context: sharpContext(canvas, camera), colours };
    const scene = sceneAt(session, camera, followed);
    pen.context.clearRect(0, 0, camera.width, camera.height);
    const doors = drawDoors(pen, scene);
    drawRoutes(pen, scene);
    const happenings = drawEvents(pen, scene, events);
    targets = [...drawFigures(pen, scene), ...doors, ...happenings.targets];
    drawLabels(pen, scene, targets, fontFamily);
    happenings.drawBadges();

    const hovered = pointer && targetAt(targets, pointer);
    canvas.classList.toggle("map-pointing", hovered !== null);
    controls.update(camera, colours, hovered);
    // For scripts that drive the page: the middle in metres, and pixels a metre.
    canvas.dataset["view"] = `${camera.x} ${camera.z} ${camera.scale}`;
  }

  /**
   * @template {unknown[]} Arguments
   * @param {(...args: Arguments) => unknown} change
   * @returns {(...args: Arguments) => void}
   */
  const thenDraw =
    (change) =>
    (...args) => {
      change(...args);
      frame ||= requestAnimationFrame(draw);
    };

  /** @type {import("troupe/map_gestures.js").Gestures} */
  const gestures = {
    pan: thenDraw((right, down) => camera.pan(right, down)),
    zoom: thenDraw(camera.zoom.bind(camera)),
    fit: thenDraw(() => camera.fit()),
    hover: thenDraw((pixel) => (pointer = pixel)),
    climb(storeys) {
      const storey = focus.now.storey + storeys;
      if (session.storeysAt(focus.now.ms)[storey]) focus.set({ storey });
    },
    pick(pixel) {
      const selected = targetAt(targets, pixel)?.selects ?? null;
      // What was clicked is in view already, and must not jump from under the pointer.
      followed = { ...focus.now, selected };
      focus.set({ selected });
    },
  };
  const controls = mountControls(element, session, focus, gestures);
  listenForGestures(canvas, gestures);

  const measure = () =>
    camera.resize(canvas.clientWidth, canvas.clientHeight, controls.foot.offsetHeight);
  new ResizeObserver(() => {
    measure();
    draw();
  }).observe(canvas);
  // A move to another screen changes the pixel ratio and not the size.
  const watchRatio = () =>
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener(
      "change",
      thenDraw(watchRatio),
      { once: true },
    );
  watchRatio();
  measure();
  focus.watch(draw);
}
