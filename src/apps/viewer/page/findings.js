// The list of desyncs, as `troupe why` explains them, and a divergence's fields.
import { lookAt } from "troupe/address.js";
import { el, facts, find, table } from "troupe/dom.js";
import { channelLink, link, opLink, timeLink } from "troupe/links.js";

/**
 * Drift is plainest when its late operation at last starts.
 * @param {Session} session
 * @param {Finding} finding
 */
function placeOfFinding(session, { kind, at_ms, op, entity }) {
  const late = kind === "drift" && op !== null ? session.op(op) : undefined;
  const ms = late?.lag_ms ? late.start_ms : at_ms;
  /** @type {Partial<Focus>} */
  const place = {};
  if (ms !== null) place.ms = ms;
  if (op !== null && session.op(op)) place.selected = { op };
  else if (entity !== null) place.selected = { entity };
  return place;
}

/**
 * A note's text, in which each "op 12" is a link and each `key` is code.
 * @param {Session} session
 * @param {string} text
 */
function marked(session, text) {
  return text.split(/(\bop \d+\b|`[^`]+`)/).map((piece, i) => {
    if (i % 2 === 0) return piece;
    return piece.startsWith("`") ? el("code", piece.slice(1, -1)) : opLink(session, Number(piece.slice(3)));
  });
}

/**
 * @param {Session} session
 * @param {Divergence} divergence
 */
function comparison(session, { tick, at_ms, fields }) {
  return el("section.divergence",
    el("p", `Tick ${tick}, at `, timeLink(at_ms)),
    table(["field", "recorded", "replayed"], fields, ({ entity, field, recorded, replayed }) =>
      [[channelLink(session, entity), ` ${field}`], recorded ?? "absent", el("span.fault", replayed ?? "absent")]));
}

/**
 * @param {Session} session
 * @param {Finding} finding
 */
function explanation(session, { kind, blocked_on, notes }) {
  return el("div",
    kind === "divergence" && session.divergence && comparison(session, session.divergence),
    blocked_on !== null && facts([["channel", el("span.fault", channelLink(session, blocked_on))]]),
    facts(notes.map(({ label, text, place, source }) => [label, [
      marked(session, text),
      source !== null && [el("p.faint", place), el("code.source", source.trim())],
    ]])));
}

/**
 * The first finding, which is the worst, starts open.
 * @param {Session} session
 * @param {FocusStore} focus
 * @returns {(by: number) => void} what looks at the finding so far on from the open one
 */
export function mountFindings(session, focus) {
  const { findings } = session;
  const items = findings.map((finding) => el("article.finding",
    link(placeOfFinding(session, finding), [el("span.fault", `${finding.kind}: `), finding.headline]),
    explanation(session, finding)));
  let current = 0;

  /** @param {number} index */
  function open(index) {
    current = index;
    items.forEach((item, i) => {
      item.classList.toggle("open", i === index);
      item.firstElementChild?.setAttribute("aria-expanded", String(i === index));
    });
    find("#pager span", HTMLElement).textContent = `${index + 1} of ${findings.length}`;
    items[index]?.scrollIntoView({ block: "start" });
  }

  /** @param {number} by */
  function turn(by) {
    const index = (current + by + findings.length) % findings.length;
    const finding = findings[index];
    if (!finding) return;
    open(index);
    lookAt(focus, placeOfFinding(session, finding));
  }

  find("#pager", HTMLElement).hidden = findings.length < 2;
  find("#pager button:first-child", HTMLElement).addEventListener("click", () => turn(-1));
  find("#pager button:last-child", HTMLElement).addEventListener("click", () => turn(1));
  find("#findings > div", HTMLElement).append(...(items.length > 0 ? items : [el("p.faint", "None found.")]));
  items.forEach((item, i) => item.firstElementChild?.addEventListener("click", () => open(i)));
  open(0);
  return turn;
}
