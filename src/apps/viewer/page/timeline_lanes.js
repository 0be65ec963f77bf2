// Sorts a session's operations into the lanes of the timeline, and finds those that are in view.

/**
 * @typedef {object} Entry An operation in one lane.
 * @property {Op} op
 * @property {Channel | null} channel Null if it has no channel on an entity, as a handler has none.
 *
 * @typedef {object} Lane
 * @property {string | null} entity Null for the lane of what belongs to nobody.
 * @property {string | null} part
 * @property {boolean} blamed Whether it is the channel at fault in a finding.
 * @property {boolean} late Whether it has a strip for the curve of its lag.
 * @property {Entry[]} entries
 * @property {number[] | null} reach The latest time of any entry up to each; made when first drawn.
 * @property {number} top In CSS pixels from the top of the first lane.
 * @property {number} height
 *
 * @typedef {{ all: Lane[], height: number, byEntity: Map<string | null, Lane[]> }} Lanes
 */

const WHOLE = 0xffffffff;

/** Where things are within a lane, in CSS pixels. */
export const ROW = {
  decided: 5,
  decidedHeight: 6,
  played: 20,
  playedHeight: 17,
  barrier: 40,
  height: 45,
  lagHeight: 18,
};

/** @type {(entity: string | null, part: string | null) => Lane} */
const newLane = (entity, part) => ({
  entity,
  part,
  blamed: false,
  late: false,
  entries: [],
  reach: null,
  top: 0,
  height: ROW.height,
});

/**
 * Whom an operation with no channel on an entity is shown with: its actor, or else its cause's.
 * @type {(session: Session, op: Op) => string | null}
 */
function hostOf(session, op) {
  return op.actor ?? (op.cause === null ? null : (session.op(op.cause)?.actor ?? null));
}

/**
 * Gives each entity its own lane, followed by one for each part, used or not.
 * @type {(session: Session) => Map<string | null, Lane[]>}
 */
function fill(session) {
  /** @type {Map<string | null, Lane[]>} */
  const groups = new Map();
  for (const { name, parts } of session.entities) {
    groups.set(name, [newLane(name, null), ...parts.map((part) => newLane(name, part))]);
  }
  const nobody = [newLane(null, null)];
  groups.set(null, nobody);
  for (const op of session.ops) {
    let placed = false;
    for (const channel of op.channels) {
      const group = groups.get(channel.object) ?? [];
      const whole = channel.mask >>> 0 === WHOLE || group.length === 1;
      group.forEach((lane, index) => {
        if (index === 0 ? whole : !whole && (channel.mask >>> (index - 1)) & 1) {
          lane.entries.push({ op, channel });
          placed = true;
        }
      });
    }
    if (!placed) {
      (groups.get(hostOf(session, op)) ?? nobody)[0]?.entries.push({ op, channel: null });
    }
  }
  return groups;
}

/**
 * The channels at fault come first, then those who suffer by them, actors, and the rest.
 * @type {(session: Session) => Lanes}
 */
export function buildLanes(session) {
  const groups = fill(session);
  const blamed = new Set(session.findings.flatMap((finding) => finding.blocked_on ?? []));
  // To be waited for as a partner, or until a branch point, is no fault.
  const contended = new Set(
    session.episodes.filter((e) => e.cause === "channel").map((e) => e.blocked_on),
  );
  const late = new Set(session.episodes.map((episode) => episode.actor));
  /** @type {Set<string | null>} */
  const order = new Set([
    ...blamed,
    ...session.findings.flatMap((finding) => finding.entity ?? []),
    ...session.episodes
      .filter((episode) => blamed.has(episode.blocked_on ?? ""))
      .map((e) => e.actor),
    ...session.entities.filter((entity) => entity.actor).map((entity) => entity.name),
  ]);
  for (const [name, group] of groups) {
    if (group.some((lane) => lane.entries.length > 0)) order.add(name);
  }

  /** @type {Lanes} */
  const lanes = { all: [], height: 0, byEntity: new Map() };
  for (const name of order) {
    const used = (groups.get(name) ?? []).filter(
      (lane) => lane.part === null || lane.entries.length > 0,
    );
    for (const lane of used) {
      if (name !== null && lane.part === null) {
        lane.blamed = blamed.has(name) && contended.has(name);
        lane.late = late.has(name);
      }
      if (lane.late) lane.height += ROW.lagHeight;
      lane.top = lanes.height;
      lanes.height += lane.height;
      lanes.all.push(lane);
    }
    lanes.byEntity.set(name, used);
  }
  return lanes;
}

/**
 * The first index for which `passes` holds, given that it holds for all after it too.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
export function firstWhere(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(/** @type {T} */ (items[middle]))) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @type {(lanes: Lanes, top: number, bottom: number) => Lane[]} */
export function lanesBetween({ all }, top, bottom) {
  return all.slice(
    firstWhere(all, (lane) => lane.top + lane.height > top),
    firstWhere(all, (lane) => lane.top >= bottom),
  );
}

/** @type {(entry: Entry) => number} */
function lastMoment({ op, channel }) {
  if (op.end_ms === null && !op.withdrawn) return Infinity;
  const clipEnds = op.clips.map((clip) => Math.max(clip.sim_end_ms, clip.end_ms ?? 0));
  return Math.max(op.sim_ms, op.sim_end_ms, op.end_ms ?? 0, channel?.held?.[1] ?? 0, ...clipEnds);
}

/**
 * Every entry that shows between two times, by stamp, and perhaps a few that do not.
 * @type {(lane: Lane, from: number, to: number) => Entry[]}
 */
export function entriesBetween(lane, from, to) {
  if (!lane.reach) {
    lane.entries.sort((a, b) => a.op.sim_ms - b.op.sim_ms);
    let latest = -Infinity;
    lane.reach = lane.entries.map((entry) => (latest = Math.max(latest, lastMoment(entry))));
  }
  return lane.entries.slice(
    firstWhere(lane.reach, (ms) => ms >= from),
    firstWhere(lane.entries, (entry) => entry.op.sim_ms > to),
  );
}

/**
 * The lane that stands for an operation: the one on `object` if it is there, or else its actor's.
 * @type {(lanes: Lanes, session: Session, op: Op, object?: string | null) => Lane | undefined}
 */
export function laneOfOp(lanes, session, op, object = null) {
  return [
    object ?? op.actor,
    op.actor,
    ...op.channels.map((c) => c.object),
    hostOf(session, op),
    null,
  ]
    .flatMap((name) => lanes.byEntity.get(name) ?? [])
    .find((lane) => lane.entries.some((entry) => entry.op.op === op.op));
}

/** @type {(lanes: Lanes, clip: Clip) => Lane | undefined} */
export function laneOfClip(lanes, clip) {
  const group = lanes.byEntity.get(clip.actor);
  return group?.find((lane) => lane.part === clip.part) ?? group?.[0];
}
