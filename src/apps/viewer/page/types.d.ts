// What the page knows of a session, once recording.js has unpacked it. Rows keep the names and
// units of the SQL tables (docs/sql.md): times are milliseconds and lengths metres.

type Point = [x: number, y: number, z: number];

interface About {
  scenario: string;
  label: string | null;
  seed: string;
  hash: string;
  status: string;
  tick_rate: number;
  /** The span that the page covers. */
  from_ms: number;
  to_ms: number;
  /** What the reader must be told first: that the recording is cut short, or failed, or filtered. */
  notices: string[];
}

interface Entity {
  name: string;
  actor: boolean;
  /** The corners of its solid, in its own frame; none if it has no solid. */
  footprint: Point[];
  /** Bit n of a channel's mask is part n. */
  parts: string[];
}

interface Pose {
  at: Point;
  facing: number;
  /** What carries it; `at` allows for that. */
  parent: string | null;
  /** The rest of its walk or flight, from `at` on; empty if it stands. */
  ahead: Point[];
}

interface Channel {
  /** An entity's name, or `#OP.SLOT` for a channel that an operation made. */
  object: string;
  mask: number;
  blocks_only: boolean;
  /** The span in which the operation's barrier held it, if it had one. */
  held: [from_ms: number, to_ms: number] | null;
}

interface Clip {
  actor: string;
  part: string | null;
  clip: string;
  sim_ms: number;
  sim_end_ms: number;
  start_ms: number | null;
  end_ms: number | null;
  outcome: "played" | "cut" | "skipped";
  /** Clips of one operation with the same number above 0 began together. */
  sync: number;
  events: { name: string; sim_ms: number; at_ms: number | null }[];
}

interface Op {
  op: number;
  tick: number;
  kind: string;
  actor: string | null;
  /** A few words: "plays chop". */
  summary: string;
  interaction: number | null;
  interaction_name: string | null;
  cause: number | null;
  /** As decided: its stamp, and when the simulation let its last role go. */
  sim_ms: number;
  sim_end_ms: number;
  /** As played; null if it was withdrawn, or the recording stops first. */
  start_ms: number | null;
  end_ms: number | null;
  lag_ms: number | null;
  withdrawn: boolean;
  lag_cause: string | null;
  blocker: number | null;
  blocked_on: string | null;
  written: { place: string; text: string } | null;
  detail: Record<string, unknown>;
  channels: Channel[];
  clips: Clip[];
}

interface Noise {
  op: number;
  sound: string;
  source: string | null;
  at: Point;
  at_ms: number;
  range_m: number;
  /** A way runs from the source to the ear, and is empty if the noise was not heard. */
  listeners: { name: string; heard: boolean; path_m: number | null; way: Point[] }[];
}

interface Storey {
  /** When the level that it belongs to came into force. */
  from_ms: number;
  y: number;
  /** It has what is from `low` up to but not including `high`. */
  low: number;
  high: number;
  /** Null on open ground. A square is 0 for nothing, 1 for wall and 2 for floor, in rows along x. */
  ground: { x: number; z: number; step: number; columns: number; squares: Uint8Array } | null;
  /** Of a mesh, cut at waist height. */
  walls: [Point, Point][];
  doors: { name: string; ends: [Point, Point]; thickness: number }[];
}

interface Episode {
  actor: string;
  start_ms: number;
  end_ms: number | null;
  peak_ms: number;
  cause: string;
  blocked_on: string | null;
  recovered_by: string | null;
  persistent: boolean;
  op: number | null;
}

/** As `troupe why --json` gives it, with where to look. */
interface Finding {
  kind: string;
  headline: string;
  count: number;
  op: number | null;
  at_ms: number | null;
  entity: string | null;
  /** The channel at fault. */
  blocked_on: string | null;
  notes: { label: string; text: string; op: number | null; place: string | null; source: string | null }[];
}

interface Divergence {
  tick: number;
  at_ms: number;
  fields: { entity: string; field: string; recorded: string | null; replayed: string | null }[];
}

interface QueueEntry {
  op: number;
  /** "barrier", or the kind of a waiting operation. */
  kind: string;
  channels: string;
  blocked_by: number | null;
}

/** As the renderer showed it, or as the simulation decided it. */
type Side = "shown" | "decided";

interface Session {
  about: About;
  /** All that ever exist, in the scenario's order and then as spawned. */
  entities: Entity[];
  /** Of every level that the session has in the span; a reload may change the level. */
  storeys: Storey[];
  /** In the order emitted. */
  ops: Op[];
  /** By `at_ms`. */
  noises: Noise[];
  demolitions: { at_ms: number; at: Point; radius: number }[];
  episodes: Episode[];
  stalls: { thread: "sim" | "render"; at_ms: number; for_ms: number }[];
  findings: Finding[];
  divergence: Divergence | null;

  /** Those of the level in force, from the lowest up. `Focus.storey` counts in these. */
  storeysAt(ms: number): Storey[];
  op(op: number): Op | undefined;
  /** Those with a channel on that object, in the order emitted. */
  opsOn(object: string): Op[];
  /** Null while it does not exist. Quick enough to ask of every entity in every frame. */
  poseAt(entity: string, ms: number, side: Side): Pose | null;
  varsAt(entity: string, ms: number, side: Side): Record<string, number | string | boolean>;
  doorAt(door: string, ms: number): { open: boolean; locked: boolean };
  /** The corners of its lag's curve, by time; empty if it was never late. */
  lagOf(entity: string): [ms: number, lag_ms: number][];
  queueAt(ms: number): QueueEntry[];
  /** The operations from before the session's load that hold an object's channel, or wait for it. */
  inheritedOn(object: string, ms: number): { op: number; waits: boolean }[];
}

type Selected = { entity: string } | { op: number } | null;

/** What the reader is looking at. */
interface Focus {
  ms: number;
  selected: Selected;
  storey: number;
  playing: boolean;
  speed: number;
}

interface FocusStore {
  readonly now: Readonly<Focus>;
  set(change: Partial<Focus>): void;
  /** Calls it once a frame at most: at first, after a change, and when the theme changes. */
  watch(draw: (focus: Readonly<Focus>, before: Readonly<Focus> | null) => void): void;
}
