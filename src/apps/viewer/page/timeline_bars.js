// Draws the operations of one lane, and notes where each is for the pointer.
import { ROW, entriesBetween, laneOfClip } from "troupe/timeline_lanes.js";

/**
 * @typedef {import("./timeline_lanes.js").Lane} Lane
 * @typedef {import("./timeline_lanes.js").Entry} Entry
 *
 * @typedef {object} Hit Something drawn that the pointer can be over.
 * @property {[left: number, top: number, width: number, height: number]} box
 * @property {Op} op
 * @property {string} note What of the operation it is, if not the whole.
 *
 * @typedef {object} Frame What one drawing of the lanes works with.
 * @property {import("./timeline_pen.js").Pen} pen
 * @property {import("./timeline_scale.js").Scale} scale
 * @property {import("./timeline_lanes.js").Lanes} lanes
 * @property {Session} session
 * @property {number} scroll
 * @property {number | null} selected
 * @property {Hit[]} hits Later ones lie on top.
 * @property {Set<Op>} synced Those drawn that have a sync group.
 */

/** Below this many pixels a bar is drawn without its trimmings. */
const TINY = 5;
const SOUNDS = new Set(["sound", "hear", "voice"]);
const MIDDLE = ROW.played + ROW.playedHeight / 2;

/** @type {(frame: Frame, op: Op) => string} */
function colourOf({ pen: { colours } }, op) {
  if (op.kind === "arb") return colours.clip;
  if (op.kind === "route" || op.kind === "move") return colours.route;
  return SOUNDS.has(op.kind) ? colours.sound : colours.other;
}

/** @type {(op: Op) => boolean} */
const isInstant = (op) =>
  op.clips.length === 0 && op.sim_end_ms <= op.sim_ms && (op.end_ms ?? 0) <= (op.start_ms ?? 0);

/** @type {(frame: Frame, from: number, to: number | null) => [x: number, width: number]} */
function across({ scale }, from, to) {
  const x = scale.near(from);
  return [x, scale.near(to ?? scale.last) - x];
}

/** @type {(frame: Frame, lane: Lane, op: Op) => Clip[]} */
function clipsIn({ lanes }, lane, op) {
  return op.clips.filter((clip) => laneOfClip(lanes, clip) === lane);
}

/** @type {(frame: Frame, y: number, entry: Entry, clips: Clip[]) => void} */
function drawDecided(frame, y, { op }, clips) {
  const { pen, scale } = frame;
  const top = y + ROW.decided;
  const colour = op.op === frame.selected ? pen.colours.accent : colourOf(frame, op);
  for (const span of clips.length > 0 ? clips : [op]) {
    const [x, width] = across(frame, span.sim_ms, span.sim_end_ms);
    if (width < TINY) pen.box(x, top, width - 1, ROW.decidedHeight, colour, 0.6);
    else pen.outline(x, top, width, ROW.decidedHeight, colour);
    if (op.op === frame.selected) pen.box(x, top, width - 1, ROW.decidedHeight, colour);
    frame.hits.push({ box: [x, top - 3, Math.max(width, 2), ROW.decidedHeight + 6], op, note: "" });
  }
  if (op.start_ms !== null && scale.x(op.start_ms) - scale.x(op.sim_ms) >= 2) {
    const weight = op.op === frame.selected ? 2 : 1;
    const bottom = top + ROW.decidedHeight;
    // Long slants lie close together, and would merge into a band at full strength.
    const length = scale.x(op.start_ms) - scale.x(op.sim_ms);
    pen.context.globalAlpha =
      op.op === frame.selected ? 1 : Math.min(Math.max(120 / length, 0.25), 1);
    pen.line(
      scale.x(op.sim_ms),
      bottom,
      scale.x(op.start_ms),
      y + ROW.played,
      pen.colours.late,
      [],
      weight,
    );
    pen.context.globalAlpha = 1;
  }
}

/** @type {(frame: Frame, y: number, op: Op, from: number, to: number | null, text: string, clip?: Clip) => void} */
function drawBar(frame, y, op, from, to, text, clip) {
  const { pen } = frame;
  const top = y + ROW.played;
  const [x, width] = across(frame, from, to);
  const left = Math.max(x, 0) + 6;
  pen.bar(x, top, width, ROW.playedHeight, colourOf(frame, op));
  if (clip?.outcome === "cut" && width > TINY) pen.tear(x + width, top, ROW.playedHeight);
  pen.label(text, left, y + MIDDLE, x + width - left - 4, pen.colours.panel);
  const note = clip ? `clip ${clip.clip}: ${clip.outcome}` : "";
  frame.hits.push({ box: [x, top, Math.max(width, 2), ROW.playedHeight], op, note });
}

/** @type {(frame: Frame, y: number, entry: Entry) => void} */
function drawHold(frame, y, { op, channel }) {
  if (op.start_ms === null) return;
  const { pen } = frame;
  const [x, width] = across(frame, ...(channel?.held ?? [op.start_ms, op.end_ms]));
  const left = Math.max(x, 0) + 6;
  const top = y + ROW.played;
  const blocks = channel?.blocks_only ?? false;
  const colour = blocks ? pen.colours.late : colourOf(frame, op);
  if (width < TINY) pen.box(x, top, width - 1, ROW.playedHeight, colour, 0.5);
  else if (blocks) pen.hatch(x, top, width, ROW.playedHeight, colour);
  else pen.outline(x, top, width, ROW.playedHeight, colour);
  const text = `${blocks ? "held by" : "with"} ${op.actor ?? `op ${op.op}`}`;
  pen.label(text, left, y + MIDDLE, x + width - left - 4, pen.colours.text, true);
  const note = blocks ? `holds ${channel?.object ?? ""} by also_blocks` : "";
  frame.hits.push({ box: [x, top, Math.max(width, 2), ROW.playedHeight], op, note });
}

/** @type {(frame: Frame, y: number, lane: Lane, entry: Entry, clips: Clip[]) => void} */
function drawPlayed(frame, y, lane, entry, clips) {
  const { op, channel } = entry;
  for (const clip of clips) {
    if (clip.start_ms !== null && clip.outcome !== "skipped") {
      drawBar(frame, y, op, clip.start_ms, clip.end_ms, clip.clip, clip);
    }
    if (clip.sync > 0) frame.synced.add(op);
  }
  if (op.start_ms === null) return;
  if (clips.length === 0) {
    const performs =
      !channel || (op.clips.length === 0 && (op.actor ?? lane.entity) === lane.entity);
    if (performs) drawBar(frame, y, op, op.start_ms, op.end_ms, op.summary);
    else drawHold(frame, y, entry);
  }
  if (channel?.held) {
    const [x, width] = across(frame, ...channel.held);
    if (width >= TINY) frame.pen.barrier(x, y + ROW.barrier, width);
  }
}

/**
 * A wait shows only where the lane has nothing else to play: from `free` on.
 * @type {(frame: Frame, y: number, op: Op, free: number) => void}
 */
function drawWait(frame, y, op, free) {
  const [x, width] = across(frame, Math.max(op.sim_ms, free), op.start_ms);
  if (op.withdrawn || width < TINY) return;
  const { pen } = frame;
  const on = op.blocked_on?.startsWith("#") ? "an event" : op.blocked_on;
  const note = on ? `waits for ${on}` : "waits";
  pen.wait(x, y + MIDDLE, width);
  const left = Math.max(x, 0) + 8;
  const room = x + width - left - 8;
  const text = [note, "waits"].find(
    (words) => words && pen.context.measureText(words).width <= room,
  );
  if (text) pen.label(text, left, y + MIDDLE, room, pen.colours.late, true);
  frame.hits.push({ box: [x, y + ROW.played, width, ROW.playedHeight], op, note });
}

/**
 * What takes no time, or never played. These lie over the bars.
 * @type {(frame: Frame, y: number, lane: Lane, entries: Entry[]) => void}
 */
function drawMarks(frame, y, lane, entries) {
  const { pen, scale } = frame;
  /** @type {(op: Op, x: number, at: number, note: string) => void} */
  const hit = (op, x, at, note) => {
    frame.hits.push({ box: [x - 5, y + at - 5, 10, 10], op, note });
  };
  // Marks that would only bury one another are left out, which bounds the cost of a crowded lane.
  let lastEvent = -Infinity;
  let lastInstant = -Infinity;
  for (const { op, channel } of entries) {
    if (channel?.blocks_only) continue;
    if (op.withdrawn) {
      pen.cross(scale.x(op.sim_ms), y + ROW.decided + 3, pen.colours.late);
      hit(op, scale.x(op.sim_ms), ROW.decided + 3, "");
    } else if (isInstant(op) && op.start_ms !== null) {
      const x = scale.x(op.start_ms);
      if (Math.abs(x - lastInstant) >= 4) {
        pen.instant(x, y + ROW.played - 4, colourOf(frame, op));
        lastInstant = x;
      }
      hit(op, x, ROW.played - 4, "");
    }
    for (const clip of clipsIn(frame, lane, op)) {
      if (clip.outcome === "skipped") {
        const [x, width] = across(frame, clip.sim_ms, clip.sim_end_ms);
        const size = Math.max(width, 10);
        pen.box(x, y + ROW.decided, size - 1, ROW.decidedHeight, pen.colours.panel);
        pen.outline(x, y + ROW.decided, size, ROW.decidedHeight, pen.colours.late, [2, 2]);
        frame.hits.push({
          box: [x, y, size, ROW.played - 6],
          op,
          note: `clip ${clip.clip}: skipped`,
        });
      }
      for (const event of clip.events) {
        const x = scale.x(event.at_ms ?? event.sim_ms);
        if (Math.abs(x - lastEvent) < 6) continue;
        lastEvent = x;
        const at = event.at_ms === null ? ROW.decided + 3 : ROW.played + ROW.playedHeight;
        pen.event(x, y + at, event.at_ms === null);
        hit(op, x, at, `event ${event.name}${event.at_ms === null ? ": not played" : ""}`);
      }
    }
  }
}

/**
 * Names each instant that has the played row to itself, as far as the next thing on it.
 * @type {(frame: Frame, y: number, hits: Hit[]) => void}
 */
function labelInstants({ pen, scale }, y, hits) {
  if (hits.length > scale.width / 8) return;
  const played = hits.filter(({ box }) => box[1] > y + ROW.decided);
  played.sort((a, b) => a.box[0] - b.box[0]);
  let taken = -Infinity;
  played.forEach(({ box: [x, top, width], op }, index) => {
    if (top >= y + ROW.played) {
      taken = Math.max(taken, x + width);
    } else if (x + width / 2 >= taken - 1) {
      const room = (played[index + 1]?.box[0] ?? scale.width) - x - 12;
      if (room <= 50) return;
      // A door has no lane of its own to name it.
      const text = op.kind === "door" ? `${op.actor} ${op.summary}` : op.summary;
      pen.label(text, x + 9, y + MIDDLE, room, pen.colours.faint);
    }
  });
}

/** @type {(frame: Frame, lane: Lane) => void} */
export function drawLane(frame, lane) {
  const { pen, scale } = frame;
  const y = lane.top - frame.scroll;
  const entries = entriesBetween(lane, scale.ms(-8), scale.ms(scale.width + 8));
  const firstHit = frame.hits.length;
  let free = -Infinity;
  for (const entry of entries) {
    const { op, channel } = entry;
    if (channel?.blocks_only) {
      drawHold(frame, y, entry);
      continue;
    }
    const clips = clipsIn(frame, lane, op);
    drawDecided(frame, y, entry, clips);
    if (channel) drawWait(frame, y, op, free);
    if (!isInstant(op)) drawPlayed(frame, y, lane, entry, clips);
    if (channel && !op.withdrawn) {
      const ends =
        clips.length > 0 ? clips.map((clip) => clip.end_ms ?? 0) : [op.end_ms ?? Infinity];
      free = Math.max(free, ...ends, op.start_ms ?? Infinity);
    }
  }
  drawMarks(frame, y, lane, entries);
  const hits = frame.hits.slice(firstHit);
  labelInstants(frame, y, hits);
  for (const { box, op, note } of hits) {
    const [x, top, width, height] = box;
    if (op.op === frame.selected && top > y + ROW.decided && !/^(waits|event)/.test(note)) {
      pen.outline(x - 3, top - 3, width + 6, height + 6, pen.colours.accent, [], 2);
    }
  }
}
