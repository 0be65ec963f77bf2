// The key to the timeline's shapes.
import { palette } from "troupe/theme.js";
import { drawCurve } from "troupe/timeline_lag.js";
import { Pen } from "troupe/timeline_pen.js";

const WIDTH = 18;
const HEIGHT = 12;

/**
 * @typedef {object} Key
 * @property {string} name
 * @property {string} meaning
 * @property {(pen: Pen) => void} draw
 * @property {(session: Session) => boolean} [needed] Left out for what every session has.
 */

/** @type {(test: (clip: Clip) => boolean) => (session: Session) => boolean} */
const anyClip = (test) => (session) => session.ops.some((op) => op.clips.some(test));
/** @type {(session: Session) => boolean} */
const anyLate = (session) => session.ops.some((op) => (op.lag_ms ?? 0) > 0);

/** @type {Key[]} */
const KEYS = [
  {
    name: "decided",
    meaning: "When the simulation has it",
    draw: (pen) => {
      pen.outline(0, 3, WIDTH, 6, pen.colours.clip);
    },
  },
  {
    name: "played",
    meaning: "When the renderer showed it: clips in blue, walks and flights in green",
    draw: (pen) => {
      pen.bar(0, 0, WIDTH / 2, HEIGHT, pen.colours.clip);
      pen.bar(WIDTH / 2, 0, WIDTH / 2, HEIGHT, pen.colours.route);
    },
  },
  {
    name: "barrier",
    meaning: "It keeps later operations off the channel",
    draw: (pen) => {
      pen.barrier(1, 7, WIDTH);
    },
  },
  {
    name: "instant",
    meaning: "An operation that takes no time",
    draw: (pen) => {
      pen.instant(12, 6, pen.colours.other);
    },
  },
  {
    name: "event",
    meaning: "A clip's event; hollow if it was not played",
    draw: (pen) => {
      pen.event(12, 6);
    },
    needed: anyClip((clip) => clip.events.length > 0),
  },
  {
    name: "sync",
    meaning: "Clips that began together",
    draw: (pen) => {
      pen.tie(12, 3, 9, [3, 9]);
    },
    needed: anyClip((clip) => clip.sync > 0),
  },
  {
    name: "late",
    meaning: "Joins the decided start to the played one",
    draw: (pen) => {
      pen.line(1, 1, 17, 11, pen.colours.late);
    },
    needed: anyLate,
  },
  {
    name: "waits",
    meaning: "In the queue, with nothing else to play",
    draw: (pen) => {
      pen.wait(0, 6, WIDTH);
    },
    needed: anyLate,
  },
  {
    name: "also_blocks",
    meaning: "Held by an operation in which it has no role",
    draw: (pen) => {
      pen.hatch(0, 0, WIDTH, HEIGHT, pen.colours.late);
    },
    needed: ({ ops }) => ops.some((op) => op.channels.some((channel) => channel.blocks_only)),
  },
  {
    name: "cut",
    meaning: "A clip that gave way before its end",
    draw: (pen) => {
      pen.bar(0, 0, WIDTH, HEIGHT, pen.colours.clip);
      pen.tear(WIDTH, 0, HEIGHT);
    },
    needed: anyClip((clip) => clip.outcome === "cut"),
  },
  {
    name: "skipped",
    meaning: "A clip that never played",
    draw: (pen) => {
      pen.outline(0, 3, WIDTH, 6, pen.colours.late, [2, 2]);
    },
    needed: anyClip((clip) => clip.outcome === "skipped"),
  },
  {
    name: "withdrawn",
    meaning: "An operation that the simulation took back",
    draw: (pen) => {
      pen.cross(12, 6, pen.colours.late);
    },
    needed: ({ ops }) => ops.some((op) => op.withdrawn),
  },
  {
    name: "lag",
    meaning: "Scaled to each lane's peak. The ruler is underlined while anybody lags",
    draw: (pen) => {
      drawCurve(
        pen,
        [
          [0, 11],
          [11, 2],
          [17, 11],
        ],
        11,
      );
    },
    needed: ({ episodes }) => episodes.length > 0,
  },
  {
    name: "stall",
    meaning: "On the ruler: a late tick, or a frozen renderer",
    draw: (pen) => {
      pen.hatch(0, 2, WIDTH, 8, pen.colours.text);
    },
    needed: ({ stalls }) => stalls.length > 0,
  },
];

/**
 * Lists the shapes that this session has, and returns what draws them in the present theme.
 * @type {(list: HTMLElement, session: Session) => () => void}
 */
export function mountLegend(list, session) {
  const samples = KEYS.filter((key) => key.needed?.(session) ?? true).map(
    ({ name, meaning, draw }) => {
      const item = list.appendChild(document.createElement("li"));
      const canvas = document.createElement("canvas");
      item.title = meaning;
      item.append(canvas, name);
      return { canvas, draw };
    },
  );
  let drawnFor = "";
  return () => {
    const look = `${devicePixelRatio} ${palette().panel}`;
    if (look === drawnFor) return;
    drawnFor = look;
    for (const { canvas, draw } of samples) draw(new Pen(canvas, WIDTH, HEIGHT));
  };
}
