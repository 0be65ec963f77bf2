// Builds links to a time, an operation or an entity. address.js handles a click on one.
import { hashOf } from "troupe/address.js";
import { el } from "troupe/dom.js";
import { clock } from "troupe/format.js";

/**
 * @param {Partial<Focus>} place
 * @param {import("troupe/dom.js").Content} content
 */
export function link(place, content) {
  const element = el("a", content);
  element.setAttribute("href", hashOf(place));
  return element;
}

/** @param {number} ms */
export function timeLink(ms) {
  return link({ ms }, clock(ms));
}

/** @param {string} entity */
export function entityLink(entity) {
  return link({ selected: { entity } }, entity);
}

/**
 * An entity, or the operation that made the channel.
 * @param {Session} session
 * @param {string} object
 */
export function channelLink(session, object) {
  if (session.entities.some(({ name }) => name === object)) return entityLink(object);
  const maker = session.op(Number(/^#(\d+)\./.exec(object)?.[1]));
  return maker ? link({ selected: { op: maker.op } }, object) : object;
}

/** @param {Op} op */
export function describe({ actor, summary }) {
  return actor === null ? summary : `${actor} ${summary}`;
}

/**
 * "op 2", which leaves the cursor where it is. The page may not cover the operation.
 * @param {Session} session
 * @param {number} op
 */
export function opLink(session, op) {
  return session.op(op) ? link({ selected: { op } }, `op ${op}`) : `op ${op}`;
}

/**
 * "op 2 emil plays chop"
 * @param {Session} session
 * @param {number} number
 */
export function opLine(session, number) {
  const op = session.op(number);
  return [opLink(session, number), op ? ` ${describe(op)}` : " (not on this page)"];
}
