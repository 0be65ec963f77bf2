// What the inspector says of an operation.
import { el, facts, table } from "troupe/dom.js";
import { duration, metres } from "troupe/format.js";
import { channelLink, describe, entityLink, opLine, timeLink } from "troupe/links.js";

/**
 * @param {number} from
 * @param {number | null} to
 */
function span(from, to) {
  if (to === null) return [timeLink(from), " on"];
  return to > from ? [timeLink(from), " to ", timeLink(to)] : timeLink(from);
}

/**
 * @param {Session} session
 * @param {Channel} channel
 */
function partsOf(session, { object, mask }) {
  const parts = session.entities.find(({ name }) => name === object)?.parts ?? [];
  const held = parts.filter((_, bit) => (mask >>> bit) & 1);
  return held.length === parts.length ? "all" : held.join(", ") || `mask ${mask}`;
}

/** @param {Clip} clip */
function clipCells({ actor, part, clip, start_ms, end_ms, outcome, events }) {
  return [
    [entityLink(actor), part !== null && ` ${part}`],
    [clip, events.map(({ name, at_ms }) => el("p.faint", `${name} `, at_ms === null ? "not shown" : timeLink(at_ms)))],
    [outcome !== "played" && el("span.fault", `${outcome} `), start_ms !== null && span(start_ms, end_ms)],
  ];
}

/**
 * @param {Session} session
 * @param {Op} op
 */
export function inspectOp(session, op) {
  const payload = Object.entries(op.detail);
  const listeners = session.noises.find((noise) => noise.op === op.op)?.listeners ?? [];
  const unplayed = op.withdrawn ? "never: it was withdrawn" : "not before the recording stops";
  return [
    el("h2", `op ${op.op}: ${describe(op)}`),
    facts([
      ["decided", span(op.sim_ms, op.sim_end_ms)],
      ["played", op.start_ms === null ? unplayed : span(op.start_ms, op.end_ms)],
      ["lag", op.lag_ms !== null && op.lag_ms > 0 &&
        [el("span.fault", `${duration(op.lag_ms)} late`), op.lag_cause !== null && ` (${op.lag_cause})`]],
      ["blocker", op.blocker !== null && opLine(session, op.blocker)],
      ["blocked on", op.blocked_on !== null && channelLink(session, op.blocked_on)],
      ["cause", op.cause !== null && opLine(session, op.cause)],
      ["actor", op.actor !== null && entityLink(op.actor)],
      ["kind", `${op.kind}, emitted in tick ${op.tick}`],
      ["interaction", op.interaction !== null && `${op.interaction_name ?? ""} (${op.interaction})`],
      ["written", op.written &&
        [op.written.place, el("code.source", op.written.text.trim())]],
    ]),
    op.channels.length > 0 && el("section.channels", el("h3", "Channels"),
      table(["object", "parts", "barrier"], op.channels, (channel) => [
        [channelLink(session, channel.object), channel.blocks_only && el("span.faint", " (only blocks)")],
        partsOf(session, channel),
        channel.held && span(...channel.held),
      ])),
    op.clips.length > 0 && [el("h3", "Clips"), table(["actor", "clip", "played"], op.clips, clipCells)],
    listeners.length > 0 && [el("h3", "Listeners"), table(["name", "heard"], listeners,
      ({ name, heard, path_m }) => [entityLink(name), heard ? `yes, by a way of ${metres(path_m ?? 0)}` : "no"])],
    payload.length > 0 && el("section.payload", el("h3", "Payload"),
      table(["member", "value"], payload, ([key, value]) =>
        [key, el("code", typeof value === "string" ? value : JSON.stringify(value))])),
  ];
}
