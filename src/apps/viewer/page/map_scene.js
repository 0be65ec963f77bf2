// Works out what the map has to show, and where: the level's extent, and who is in view at a moment.

/** @typedef {import("troupe/map_camera.js").Box} Box */
/** @typedef {import("troupe/map_camera.js").Camera} Camera */
/** @typedef {import("troupe/map_camera.js").Pixel} Pixel */
/** @typedef {import("troupe/map_marks.js").Spot} Spot */
/**
 * @typedef {object} Figure
 * @property {Entity} entity
 * @property {Pose} pose as shown, or as decided if it is not shown on this storey
 * @property {Spot | null} shown
 * @property {Spot | null} ghost where the simulation has it, if that is elsewhere
 * @property {boolean} carried
 * @property {boolean} chosen it is selected, or takes part in the selected operation
 */
/**
 * @typedef {object} Scene
 * @property {Session} session
 * @property {Camera} camera
 * @property {number} ms
 * @property {Storey | undefined} storey
 * @property {Op | undefined} op the selected one
 * @property {Set<string>} chosen
 * @property {Figure[]} figures
 * @property {boolean} crowded there are too many in view to give each a label and a route
 * @property {number} radius of an actor, in pixels
 */

const CROWD = 40;
const BODY_RADIUS_M = 0.28;
/** The two sides must differ by this much to be drawn apart. */
const APART_M = 0.05;
const APART_DEGREES = 15;
const OPEN_MARGIN_M = 1.5;
/** Poses to sample in all, and the most for one entity, in finding the extent of open ground. */
const SAMPLES = 8000;
const SAMPLES_EACH = 200;

/** @param {Storey | undefined} storey @param {Point} point */
export const isOn = (storey, point) => !storey || (point[1] >= storey.low && point[1] < storey.high);

/** @param {unknown} value @returns {value is Point} */
const isPoint = (value) => Array.isArray(value) && value.length === 3;

/** The places that an operation's payload names. @param {Op} op @returns {Point[]} */
export function pointsOf({ detail }) {
  return (Array.isArray(detail["points"]) ? detail["points"] : [detail["at"]]).filter(isPoint);
}

/** The entities and doors that a selection is about. @param {Session} session @param {Selected} selected */
export function namesOf(session, selected) {
  if (!selected) return [];
  if ("entity" in selected) return [selected.entity];
  const op = session.op(selected.op);
  if (!op) return [];
  return [op.actor ?? op.detail["source"], ...op.clips.map((clip) => clip.actor)].filter(
    (name) => typeof name === "string",
  );
}

/** Where a selection is, if anywhere. @param {Session} session @param {Selected} selected @param {number} ms */
export function placeOf(session, selected, ms) {
  for (const name of namesOf(session, selected)) {
    const pose = session.poseAt(name, ms, "shown") ?? session.poseAt(name, ms, "decided");
    if (pose) return pose.at;
    const door = session.storeysAt(ms).flatMap(({ doors }) => doors).find((each) => each.name === name);
    if (door) return door.ends[0];
  }
  const op = selected && "op" in selected ? session.op(selected.op) : undefined;
  return op && pointsOf(op)[0];
}

/** In metres: the whole level or, on open ground, where things happen. @param {Session} session @returns {Box} */
export function boundsOf(session) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  /** @param {Point} point @param {number} margin */
  const include = ([x, , z], margin = 0) => {
    box.left = Math.min(box.left, x - margin);
    box.right = Math.max(box.right, x + margin);
    box.top = Math.min(box.top, z - margin);
    box.bottom = Math.max(box.bottom, z + margin);
  };
  for (const { ground } of session.storeys) {
    if (!ground?.squares.length) continue;
    const { x, z, step, columns, squares } = ground;
    include([x, 0, z]);
    include([x + columns * step, 0, z + (squares.length / columns) * step]);
  }
  if (box.left < box.right) return box;

  const { from_ms, to_ms } = session.about;
  const samples = Math.min(Math.ceil(SAMPLES / session.entities.length), SAMPLES_EACH);
  for (const { name } of session.entities)
    for (let sample = 0; sample <= samples; sample++) {
      const pose = session.poseAt(name, from_ms + ((to_ms - from_ms) * sample) / samples, "decided");
      for (const point of pose ? [pose.at, ...pose.ahead] : []) include(point, OPEN_MARGIN_M);
    }
  for (const { at } of session.noises) include(at, OPEN_MARGIN_M);
  if (box.left > box.right) include([0, 0, 0], OPEN_MARGIN_M);
  return box;
}

/** @param {Pose} a @param {Pose} b */
function differ(a, b) {
  const turn = Math.abs(a.facing - b.facing) % 360;
  return (
    Math.hypot(a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]) > APART_M ||
    Math.min(turn, 360 - turn) > APART_DEGREES
  );
}

/** Moves what is carried to its carrier's side, so that both can be seen and clicked. @param {Figure[]} figures @param {number} radius */
function spreadCarried(figures, radius) {
  /** @type {Map<string | null, number>} */
  const loads = new Map();
  for (const { carried, pose, shown } of figures) {
    if (!carried || !shown) continue;
    const load = loads.get(pose.parent) ?? 0;
    loads.set(pose.parent, load + 1);
    const angle = Math.PI - (shown.facing * Math.PI) / 180 + load;
    shown.pixel[0] += 1.25 * radius * Math.cos(angle);
    shown.pixel[1] += 1.25 * radius * Math.sin(angle);
  }
}

/** @param {Session} session @param {Camera} camera @param {Readonly<Focus>} focus @returns {Scene} */
export function sceneAt(session, camera, { ms, selected, storey: index }) {
  const storey = session.storeysAt(ms)[index];
  const chosen = new Set(namesOf(session, selected));
  /** @param {Pose | null} pose @returns {Spot | null} */
  const spotOf = (pose) =>
    pose && isOn(storey, pose.at) ? { pixel: camera.toPixel(pose.at), facing: pose.facing } : null;
  /** @param {Spot | null} spot */
  const inView = (spot) => spot !== null && camera.sees(spot.pixel, 20);

  /** @type {Figure[]} */
  const figures = [];
  let actors = 0;
  for (const entity of session.entities) {
    const played = session.poseAt(entity.name, ms, "shown");
    const decided = session.poseAt(entity.name, ms, "decided");
    const shown = spotOf(played);
    const pose = shown ? played : decided;
    if (!pose) continue;
    const carried = !entity.actor && pose.parent !== null;
    // A carrier's ghost stands for its load's.
    const together = carried && played?.parent === decided?.parent;
    const ghost = together || (played && decided && !differ(played, decided)) ? null : spotOf(decided);
    const isChosen = chosen.has(entity.name);
    if (!inView(shown) && !inView(ghost) && !(isChosen && shown)) continue;
    figures.push({ entity, pose, shown, ghost, carried, chosen: isChosen });
    if (entity.actor) actors++;
  }
  const crowded = actors > CROWD;
  const radius = Math.min(Math.max(BODY_RADIUS_M * camera.scale, crowded ? 1.75 : 5), 11);
  spreadCarried(figures, radius);
  const op = selected && "op" in selected ? session.op(selected.op) : undefined;
  return { session, camera, ms, storey, op, chosen, figures, crowded, radius };
}

/** The stretches of a way that touch the storey, in pixels. @param {Scene} scene @param {Point[]} way */
export function stretchesOf({ camera, storey }, way) {
  /** @type {Pixel[][]} */
  const stretches = [];
  let joined = false;
  way.forEach((to, index) => {
    const from = way[index - 1];
    const touches = from !== undefined && (isOn(storey, from) || isOn(storey, to));
    if (touches && !joined) stretches.push([camera.toPixel(from)]);
    if (touches) stretches.at(-1)?.push(camera.toPixel(to));
    joined = touches;
  });
  return stretches;
}
