// What the inspector says of an entity at the cursor.
import { el, facts, LIST_LIMIT, table } from "troupe/dom.js";
import { duration, point } from "troupe/format.js";
import { opLine, timeLink } from "troupe/links.js";
import { lagAt } from "troupe/recording_lag.js";

/**
 * @param {Session} session
 * @param {string} name
 * @param {number} ms
 * @param {Side} side
 */
function stateOf(session, name, ms, side) {
  const pose = session.poseAt(name, ms, side);
  /** @type {Map<string, string>} */
  const state = new Map();
  if (!pose) return state;
  state.set("at", point(pose.at)).set("facing", `${Number(pose.facing.toFixed(1))}°`);
  if (pose.parent !== null) state.set("carried by", pose.parent);
  for (const [key, value] of Object.entries(session.varsAt(name, ms, side))) {
    state.set(`vars.${key}`, Array.isArray(value) ? JSON.stringify(value) : String(value));
  }
  return state;
}

/**
 * @param {Session} session
 * @param {string} name
 * @param {number} ms
 */
export function inspectEntity(session, name, ms) {
  const shown = stateOf(session, name, ms, "shown");
  const decided = stateOf(session, name, ms, "decided");
  const fields = [...new Set([...shown.keys(), ...decided.keys()])];
  const ops = session.opsOn(name).filter((op) => !op.withdrawn && op.sim_ms <= ms);
  const playing = ops.filter((op) => op.start_ms !== null && op.start_ms <= ms && ms < (op.end_ms ?? Infinity));
  const overdue = ops.filter((op) => ms < (op.start_ms ?? Infinity));
  const inherited = session.inheritedOn(name, ms);
  const doing = [...new Set([...inherited.filter(({ waits }) => !waits), ...playing].map(({ op }) => op))];
  const waiting = [...inherited.filter(({ waits }) => waits), ...overdue].map(({ op }) => op);
  const lag = lagAt(session.lagOf(name), ms);
  const episodes = session.episodes.filter(({ actor }) => actor === name);
  const isDoor = session.storeysAt(ms).some(({ doors }) => doors.some((door) => door.name === name));
  const door = isDoor && session.doorAt(name, ms);
  return [
    el("h2", name),
    facts([
      ["door", door && `${door.open ? "open" : "closed"}${door.locked ? ", locked" : ""}`],
      ["doing", doing.slice(0, LIST_LIMIT).map((op) => el("p", opLine(session, op))).concat(
        doing.length === 0 ? [el("p", waiting.length > 0 ? "waiting" : "nothing")] : [])],
      ["overdue", waiting[0] !== undefined &&
        [opLine(session, waiting[0]), waiting.length > 1 && `, and ${waiting.length - 1} more`]],
      ["lag", lag >= 0.5 ? el("span.fault", `${duration(lag)} behind`) : "none"],
    ]),
    fields.length === 0 ? !door && el("p.faint", "It does not exist at this moment.") : el("section.state",
      el("h3", "State"),
      table(["field", "shown", "decided"], fields, (field) => [
        [field, shown.get(field) !== decided.get(field) && el("span.fault", " ≠")],
        shown.get(field) ?? "–",
        decided.get(field) ?? "–",
      ])),
    episodes.length > 0 && [el("h3", "Drift"), table(["from", "peak", "cause"], episodes, (episode) => [
      timeLink(episode.start_ms),
      duration(episode.peak_ms),
      [episode.cause, episode.blocked_on !== null && ` ${episode.blocked_on}`, episode.persistent && ", persistent"],
    ])],
  ];
}
