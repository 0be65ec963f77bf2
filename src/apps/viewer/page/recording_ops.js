// Operations and the queue. Costly values are worked out when they are first asked for.

import { lineOf } from "troupe/format.js";
import { firstAbove, groupRows, once, pathPoints, rowsWith } from "troupe/sheets.js";

const WHOLE = 0xffffffff;

/** @type {(us: number, more: number | null) => number | null} */
const later = (us, more) => (more === null ? null : (us + more) / 1000);

/** @param {Op} op */
function summarise(op) {
  const detail = /** @type {Record<string, any>} */ (op.detail);
  /** @type {(point: Point | undefined) => string} */
  const place = (point) => (point ? `${point[0].toFixed(1)}, ${point[2].toFixed(1)}` : "nowhere");
  /** @type {Record<string, () => string>} */
  const words = {
    route: () => `walks to ${place(detail.points?.at(-1))}`,
    arb: () => `plays ${[...new Set(op.clips.map((clip) => clip.clip))].join(", ")}`,
    move: () => `moves to ${place(detail.points?.at(-1))}`,
    place: () => (detail.at ? `is put at ${place(detail.at)}` : "turns"),
    parent: () => (detail.parent ? `is held by ${detail.parent}` : "is let go"),
    sound: () => `sounds ${detail.sound}`,
    hear: () => `hears ${detail.sound}`,
    vfx: () => `shows ${detail.vfx}`,
    ui: () => `shows “${detail.ui}”`,
    vars: () => "sets variables",
    spawn: () => "appears",
    remove: () => "is removed",
    stop: () => (detail.target ? `stops #${detail.target}` : "stops"),
    door: () =>
      "open" in detail ? (detail.open ? "opens" : "closes") : detail.locked ? "locks" : "unlocks",
    demolish: () => `demolishes at ${place(detail.at)}`,
    enter: () => `enters ${detail.zone}`,
    leave: () => `leaves ${detail.zone}`,
    error: () => `has an error in ${detail.hook}`,
    begin: () => "begins a scene",
    see: () => `sees ${detail.source}`,
    lose: () => `loses sight of ${detail.source}`,
  };
  return words[op.kind]?.() ?? op.kind;
}

/**
 * @param {import("troupe/sheets.js").Sheets} sheets
 * @returns {Pick<Session, "ops" | "op" | "opsOn" | "queueAt" | "inheritedOn">}
 */
export function readOps(sheets) {
  const { ops, payloads, channels, clips, controllers, events, fired, stays, lines, inherited } =
    sheets;
  const inheritedRows = new Map(inherited.op.map((op, row) => [op, row]));
  const lineRows = new Map(lines.id.map((id, row) => [id, row]));
  const staysOf = once(() => groupRows(stays.op));
  const firedOf = once(() => groupRows(fired.op));
  const rowsOn = once(() => groupRows(channels.object));

  /** @type {(op: Op, row: number) => Channel} */
  const readChannel = (op, row) => {
    const object = channels.object[row];
    const mask = channels.mask[row];
    /** @type {Channel["held"]} */
    let held = null;
    for (const stay of staysOf().get(op.op) ?? []) {
      if (stays.object[stay] !== object || !(stays.mask[stay] & mask)) continue;
      const from = stays.from[stay] / 1000;
      const to =
        later(stays.from[stay], stays.lasts[stay]) ??
        Math.max(op.end_ms ?? 0, sheets.span.to[0] / 1000);
      held = held ? [Math.min(held[0], from), Math.max(held[1], to)] : [from, to];
    }
    return { object, mask, blocks_only: Boolean(channels.blocks_only[row]), held };
  };

  /** When the renderer got to an event. @type {(event: number, clip: number) => number | null} */
  const reached = (event, clip) => {
    const op = events.op[event];
    if (events.slot[event]) {
      const object = `#${op}.${events.slot[event]}`;
      const stay = staysOf()
        .get(op)
        ?.find((row) => stays.object[row] === object);
      return stay === undefined ? null : later(stays.from[stay], stays.lasts[stay]);
    }
    if (clips.lag[clip] === null) return null;
    const start = clips.sim[clip] + clips.lag[clip];
    const end = clips.sim[clip] + (clips.lasts[clip] ?? Infinity);
    const due = start + events.offset[event];
    const times = (firedOf().get(op) ?? [])
      .filter(
        (row) => fired.name[row] === events.name[event] && fired.actor[row] === clips.actor[clip],
      )
      .map((row) => fired.at[row])
      .filter((at) => at >= start && at <= end)
      .sort((a, b) => Math.abs(a - due) - Math.abs(b - due));
    return times.length ? times[0] / 1000 : null;
  };

  /** @type {(op: Op, row: number, controller: number) => Clip} */
  const readClip = (op, row, controller) => {
    const sim = clips.sim[row];
    return {
      actor: clips.actor[row],
      part: clips.part[row],
      clip: clips.clip[row],
      sim_ms: sim / 1000,
      sim_end_ms: (sim + (controllers.lasts[row] ?? 0)) / 1000,
      start_ms: later(sim, clips.lag[row]),
      end_ms: later(sim, clips.lasts[row]),
      outcome: clips.outcome[row] ?? "played",
      sync: controllers.sync[row] ?? 0,
      events: rowsWith(events.op, op.op)
        .filter((event) => events.controller[event] === controller)
        .map((event) => ({
          name: events.name[event],
          sim_ms: (sim + events.offset[event]) / 1000,
          at_ms: reached(event, row),
        })),
    };
  };

  /** @implements {Op} */
  class LazyOp {
    #row;
    /** @type {Channel[] | undefined} */
    #channels;
    /** @type {Clip[] | undefined} */
    #clips;
    /** @type {string | undefined} */
    #summary;

    /** @param {number} row */
    constructor(row) {
      const sim = ops.sim[row];
      this.#row = row;
      this.op = ops.op[row];
      this.tick = ops.tick[row];
      this.kind = ops.kind[row];
      this.actor = ops.actor[row];
      this.interaction = ops.interaction[row];
      this.interaction_name = ops.name[row];
      this.cause = ops.cause[row] === null ? null : this.op - ops.cause[row];
      this.sim_ms = sim / 1000;
      this.sim_end_ms = (sim + payloads.lasts[row]) / 1000;
      this.start_ms = later(sim, ops.lag[row]);
      this.end_ms = later(sim, ops.lasts[row]);
      this.lag_ms = later(0, ops.lag[row]);
      this.withdrawn = Boolean(ops.withdrawn[row]);
      this.lag_cause = ops.lag_cause[row];
      this.blocker = ops.blocker[row];
      this.blocked_on = ops.blocked_on[row];
    }

    get written() {
      const row = lineRows.get(payloads.line[this.#row]);
      if (row === undefined) return null;
      return {
        place: lineOf(lines.file[row], lines.line[row], lines.reloaded[row]),
        text: lines.text[row].trim(),
      };
    }

    /** @returns {Record<string, unknown>} */
    get detail() {
      const detail = JSON.parse(payloads.detail[this.#row]);
      const path = payloads.path[this.#row];
      return path ? { points: pathPoints(sheets, path), ...detail } : detail;
    }

    /** @returns {string} */
    get summary() {
      return (this.#summary ??= summarise(this));
    }

    /** @returns {Channel[]} */
    get channels() {
      return (this.#channels ??= rowsWith(channels.op, this.op).map((row) =>
        readChannel(this, row),
      ));
    }

    /** @returns {Clip[]} */
    get clips() {
      return (this.#clips ??= rowsWith(clips.op, this.op).map((row, i) => readClip(this, row, i)));
    }
  }

  const all = ops.op.map((_, row) => new LazyOp(row));
  /** @type {(id: number) => Op} */
  const nearest = (id) => all[firstAbove(ops.op, id) - 1];
  /** @type {Map<string, Op[]>} */
  const opsOn = new Map();
  /** @type {Session["op"]} */
  const opOf = (id) => (nearest(id)?.op === id ? nearest(id) : undefined);
  const inheritedStays = once(() => stays.op.flatMap((id, row) => (opOf(id) ? [] : row)));

  /** @type {(row: number, us: number) => boolean} */
  const isPresent = (row, us) => stays.from[row] <= us && stays.from[row] + (stays.lasts[row] ?? Infinity) > us;

  /** @type {(row: number) => { kind: string, channels: { object: string, mask: number }[] }} */
  const entryOf = (row) => {
    if (stays.object[row] !== null)
      return { kind: "barrier", channels: [{ object: stays.object[row], mask: stays.mask[row] }] };
    const from = inheritedRows.get(stays.op[row]);
    if (from === undefined) return nearest(stays.op[row]);
    return { kind: inherited.kind[from], channels: inherited.channels[from] };
  };

  return {
    ops: all,
    op: opOf,

    inheritedOn: (object, ms) =>
      inheritedStays()
        .filter((row) => isPresent(row, Math.round(ms * 1000)))
        .filter((row) => entryOf(row).channels.some((channel) => channel.object === object))
        .map((row) => ({ op: stays.op[row], waits: stays.object[row] === null })),

    opsOn(object) {
      let found = opsOn.get(object);
      if (!found) {
        found = [...new Set((rowsOn().get(object) ?? []).map((row) => nearest(channels.op[row])))];
        opsOn.set(object, found);
      }
      return found;
    },

    queueAt(ms) {
      const us = Math.round(ms * 1000);
      const present = [];
      for (let row = 0, end = firstAbove(stays.from, us); row < end; row++) {
        if (isPresent(row, us)) present.push(row);
      }
      present.sort((a, b) => stays.place[a] - stays.place[b] || a - b);
      // Each object's claims so far, in queue order.
      /** @type {Map<string, {mask: number, row: number}[]>} */
      const claims = new Map();
      return present.map((row) => {
        const barrier = stays.object[row] !== null;
        const { kind, channels: own } = entryOf(row);
        let foremost = row;
        for (const { object, mask } of own) {
          const line = claims.get(object) ?? [];
          const ahead = line.find((claim) => claim.mask & mask);
          if (ahead && stays.place[ahead.row] < stays.place[foremost]) foremost = ahead.row;
          line.push({ mask, row });
          claims.set(object, line);
        }
        return {
          op: stays.op[row],
          kind,
          channels: own
            .map(({ object, mask }) => object + (mask === WHOLE ? "" : `/0x${mask.toString(16)}`))
            .join(" "),
          blocked_by: barrier || foremost === row ? null : stays.op[foremost],
        };
      });
    },
  };
}
