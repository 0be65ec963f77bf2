// The timeline: puts its parts together, and keeps the cursor and the selection in view.
import { buildLanes, laneOfOp, lanesBetween } from "troupe/timeline_lanes.js";
import { bindInput } from "troupe/timeline_input.js";
import { drawLag } from "troupe/timeline_lag.js";
import { drawLane } from "troupe/timeline_bars.js";
import { mountLegend } from "troupe/timeline_legend.js";
import { drawArrows, drawTies } from "troupe/timeline_links.js";
import { mountNames } from "troupe/timeline_names.js";
import { Pen } from "troupe/timeline_pen.js";
import { RULER_HEIGHT, drawGrid, drawRuler, findTroubles } from "troupe/timeline_ruler.js";
import { Scale, firstSpan } from "troupe/timeline_scale.js";

/**
 * @typedef {import("./timeline_bars.js").Frame} Frame
 * @typedef {import("./timeline_lanes.js").Lane} Lane
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent
 * @param {Tag} tag
 * @param {string} name
 */
function add(parent, tag, name) {
  const child = parent.appendChild(document.createElement(tag));
  child.className = `timeline-${name}`;
  return child;
}

/** @param {HTMLElement} element */
function layOut(element) {
  const root = add(element, "div", "root");
  const head = add(root, "div", "head");
  const tools = add(head, "div", "tools");
  const ruler = add(head, "canvas", "ruler");
  const scroller = add(root, "div", "scroller");
  const extent = add(scroller, "div", "extent");
  const stage = add(extent, "div", "stage");
  const names = add(stage, "div", "names");
  const canvas = add(stage, "canvas", "lanes");
  const legend = add(root, "ul", "legend");
  const tip = add(root, "div", "tip");
  ruler.role = canvas.role = "img";
  ruler.ariaLabel = "Time, with stalls and drift";
  canvas.ariaLabel = "The operations on each channel, as decided and as played";
  legend.ariaLabel = "Legend";
  tip.role = "tooltip";
  tip.hidden = true;
  root.tabIndex = 0;
  return { root, tools, ruler, scroller, extent, stage, names, canvas, legend, tip };
}

/** @type {(frame: Frame, shown: Lane[], height: number, focus: Readonly<Focus>) => void} */
function drawLanes(frame, shown, height, { selected, ms }) {
  const { pen, scale } = frame;
  for (const lane of shown) {
    const y = lane.top - frame.scroll;
    if (selected && "entity" in selected && selected.entity === lane.entity) {
      pen.box(0, y, scale.width, lane.height, pen.colours.accent, 0.07);
    }
    pen.box(0, y + lane.height - 1, scale.width, 1, pen.colours.line, 0.7);
    if (lane.late) drawLag(frame, lane);
    drawLane(frame, lane);
  }
  drawTies(frame);
  pen.box(
    scale.near(frame.session.about.to_ms),
    0,
    scale.width + 16,
    height,
    pen.colours.page,
    0.55,
  );
  pen.box(scale.x(ms) - 0.75, 0, 1.5, height, pen.colours.accent);
  drawArrows(frame);
}

/** @type {(selected: Selected) => string} */
const keyOf = (selected) => JSON.stringify(selected);

/** @type {(element: HTMLElement, session: Session, focus: FocusStore) => void} */
export function mountTimeline(element, session, focus) {
  const parts = layOut(element);
  const { ruler, scroller, stage, canvas } = parts;
  const lanes = buildLanes(session);
  const troubles = findTroubles(session);
  // The renderer plays out its queue after the last tick, where the cursor cannot go.
  const { from_ms, to_ms } = session.about;
  const scale = new Scale(
    from_ms,
    session.ops.reduce((last, op) => Math.max(last, op.end_ms ?? 0), to_ms),
  );
  const drawLegend = mountLegend(parts.legend, session);
  const drawNames = mountNames(parts.names, session, focus);
  /** @type {import("./timeline_bars.js").Hit[]} */
  let hits = [];
  let revealed = keyOf(null);
  let request = 0;

  function draw() {
    cancelAnimationFrame(request);
    const height = scroller.clientHeight;
    const scroll = Math.round(scroller.scrollTop);
    const { selected, ms } = focus.now;
    scale.width = Math.max(scroller.clientWidth - parts.names.offsetWidth, 1);
    drawLegend();
    stage.style.height = canvas.style.height = `${height}px`;
    ruler.style.width = canvas.style.width = `${scale.width}px`;
    ruler.dataset["fromMs"] = String(scale.from);
    ruler.dataset["toMs"] = String(scale.to);
    drawRuler(new Pen(ruler, scale.width, RULER_HEIGHT), scale, troubles, ms);
    const shown = lanesBetween(lanes, scroll, scroll + height);
    const pen = new Pen(canvas, scale.width, height);
    const op = selected && "op" in selected ? selected.op : null;
    hits = [];
    drawGrid(pen, scale, troubles, height);
    if (session.ops.length === 0)
      pen.label("This session has no operations.", 24, 24, scale.width, pen.colours.faint);
    drawLanes(
      { pen, scale, lanes, session, scroll, selected: op, hits, synced: new Set() },
      shown,
      height,
      focus.now,
    );
    drawNames(shown, scroll);
  }

  function redraw() {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(draw);
  }

  /** @param {NonNullable<Selected>} selected */
  function reveal(selected) {
    const op = "op" in selected ? session.op(selected.op) : undefined;
    const lane =
      "entity" in selected
        ? lanes.byEntity.get(selected.entity)?.[0]
        : op && laneOfOp(lanes, session, op);
    const { scrollTop, clientHeight } = scroller;
    if (lane && (lane.top < scrollTop || lane.top + lane.height > scrollTop + clientHeight)) {
      scroller.scrollTop = lane.top - (clientHeight - lane.height) / 2;
    }
    const start = op?.start_ms ?? op?.sim_ms;
    if (start !== undefined && !scale.has(start)) scale.show(start - scale.span / 3);
  }

  /** @param {number} op */
  function select(op) {
    revealed = keyOf({ op });
    focus.set({ selected: { op } });
  }

  parts.extent.style.height = `${lanes.height}px`;
  scale.show(-Infinity, firstSpan(session));
  bindInput({ ...parts, session, focus, scale, hits: () => hits, select, redraw });
  scroller.addEventListener("scroll", draw);
  new ResizeObserver(redraw).observe(scroller);
  focus.watch((now, before) => {
    if (now.ms !== before?.ms && !scale.has(now.ms)) {
      const scrubbing = ruler.matches(":active");
      const edge = now.ms < scale.from ? 0 : 1;
      scale.show(now.ms - scale.span * (scrubbing ? edge : now.playing ? 0.05 : 1 / 3));
    }
    if (now.selected && keyOf(now.selected) !== revealed) reveal(now.selected);
    revealed = keyOf(now.selected);
    draw();
  });
}
