// The session that the page holds, as types.d.ts describes it.

import { lineOf } from "troupe/format.js";
import { readLag } from "troupe/recording_lag.js";
import { readOps } from "troupe/recording_ops.js";
import { readWorld } from "troupe/recording_world.js";
import { firstAbove, fromBase64, once, pathPoints, rowsWith, unpack } from "troupe/sheets.js";

/** @typedef {import("troupe/sheets.js").Sheets} Sheets */

/** @type {(sheets: Sheets) => About} */
const readAbout = ({ about, span, notices, sources }) => ({
  scenario: about.scenario[0] ?? sources.name[0],
  label: about.label[0],
  seed: about.seed[0],
  hash: about.hash[0] ?? "",
  status: about.status[0],
  tick_rate: about.tick_rate[0],
  from_ms: span.from[0] / 1000,
  to_ms: span.to[0] / 1000,
  notices: notices.text,
});

/** @type {(sheets: Sheets) => Storey[]} */
const readStoreys = ({ storeys }) =>
  storeys.y.map((y, i) => ({
    from_ms: storeys.from[i] / 1000,
    y: y / 1000,
    low: storeys.low[i] / 1000,
    high: storeys.high[i] / 1000,
    ground: storeys.columns[i]
      ? {
          x: storeys.x[i] / 1000,
          z: storeys.z[i] / 1000,
          step: storeys.step[i] / 1000,
          columns: storeys.columns[i],
          squares: fromBase64(storeys.squares[i]),
        }
      : null,
    walls: storeys.walls[i],
    doors: storeys.doors[i],
  }));

/** @type {(storeys: Storey[]) => Session["storeysAt"]} */
function levelsOf(storeys) {
  const times = [...new Set(storeys.map(({ from_ms }) => from_ms))];
  const levels = times.map((ms) => storeys.filter(({ from_ms }) => from_ms === ms));
  return (ms) => levels[Math.max(firstAbove(times, ms) - 1, 0)] ?? [];
}

/** @type {(sheets: Sheets) => Episode[]} */
const readEpisodes = ({ episodes }) =>
  episodes.actor.map((actor, i) => ({
    actor,
    start_ms: episodes.start[i] / 1000,
    end_ms: episodes.end[i] === null ? null : episodes.end[i] / 1000,
    peak_ms: episodes.peak[i] / 1000,
    cause: episodes.cause[i],
    blocked_on: episodes.blocked_on[i],
    recovered_by: episodes.recovered_by[i],
    persistent: Boolean(episodes.persistent[i]),
    op: episodes.op[i],
  }));

/** @type {(sheets: Sheets) => Divergence | null} */
function readDivergence({ divergences: rows, about }) {
  if (!rows.tick.length) return null;
  return {
    tick: rows.tick[0],
    at_ms: Math.ceil((rows.tick[0] * 1e6) / about.tick_rate[0]) / 1000,
    fields: rows.field.map((field, i) => ({
      entity: rows.entity[i] ?? "",
      field,
      recorded: rows.recorded[i],
      replayed: rows.replayed[i],
    })),
  };
}

/** @type {(sheets: Sheets, opOf: Session["op"], divergence: Divergence | null) => Finding[]} */
const readFindings = ({ findings, notes }, opOf, divergence) =>
  findings.kind.map((kind, i) => {
    const op = opOf(findings.op[i]);
    const diverged = kind === "divergence" ? divergence : null;
    return {
      kind,
      headline: findings.headline[i],
      count: findings.count[i],
      op: findings.op[i] || null,
      at_ms:
        findings.at[i] === null
          ? (diverged?.at_ms ?? op?.start_ms ?? op?.sim_ms ?? null)
          : findings.at[i] / 1000,
      entity: findings.entity[i] ?? (diverged?.fields[0].entity || op?.actor || null),
      blocked_on: findings.blocked_on[i],
      notes: rowsWith(notes.finding, i).map((row) => ({
        label: notes.label[row],
        text: notes.text[row],
        op: notes.op[row] || null,
        place: notes.line[row] ? lineOf(notes.file[row], notes.line[row], notes.reloaded[row]) : null,
        source: notes.source[row],
      })),
    };
  });

/** @type {(sheets: Sheets, opOf: Session["op"]) => Noise[]} */
function readNoises(sheets, opOf) {
  const { noises, listeners } = sheets;
  return noises.op.flatMap((id, i) => {
    const op = opOf(id);
    if (!op || op.withdrawn) return [];
    const first = noises.end[i - 1] ?? 0;
    const heardBy = once(() =>
      listeners.name.slice(first, noises.end[i]).map((name, k) => {
        const length = listeners.length[first + k];
        const way = pathPoints(sheets, listeners.path[first + k]);
        return {
          name,
          heard: length !== null,
          path_m: length === null ? null : length / 1000,
          way,
        };
      }),
    );
    return {
      op: id,
      sound: noises.sound[i],
      source: op.actor,
      at: noises.point[i],
      at_ms: op.sim_ms,
      range_m: noises.range[i] / 1000,
      get listeners() {
        return heardBy();
      },
    };
  });
}

/** @returns {Promise<Session>} */
export async function load() {
  const sheets = await unpack(document.getElementById("recording")?.textContent ?? "");
  const { entities, stalls, demolitions } = sheets;
  const known = { about: readAbout(sheets), episodes: readEpisodes(sheets), ...readOps(sheets) };
  const divergence = readDivergence(sheets);
  const storeys = readStoreys(sheets);
  return {
    ...known,
    ...readWorld(sheets),
    entities: entities.name.map((name, i) => ({
      name,
      actor: Boolean(entities.actor[i]),
      footprint: entities.footprint[i],
      parts: entities.parts[i],
    })),
    storeys,
    storeysAt: levelsOf(storeys),
    noises: readNoises(sheets, known.op),
    demolitions: demolitions.at.map((at, i) => ({
      at_ms: at / 1000,
      at: demolitions.point[i],
      radius: demolitions.radius[i] / 1000,
    })),
    stalls: stalls.thread.map((thread, i) => ({
      thread,
      at_ms: stalls.at[i] / 1000,
      for_ms: stalls.lasts[i] / 1000,
    })),
    findings: readFindings(sheets, known.op, divergence),
    divergence,
    lagOf: readLag(sheets, known),
  };
}
