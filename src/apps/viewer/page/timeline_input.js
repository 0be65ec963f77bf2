// What the pointer and the keys do on the timeline.
import { followPointers } from "troupe/pointer.js";
import { ROW } from "troupe/timeline_lanes.js";
import { describeHit, describeMoment, showTip } from "troupe/timeline_tip.js";

/**
 * @typedef {object} Controls
 * @property {Session} session
 * @property {FocusStore} focus
 * @property {import("./timeline_scale.js").Scale} scale
 * @property {HTMLElement} root
 * @property {HTMLElement} ruler
 * @property {HTMLElement} canvas
 * @property {HTMLElement} scroller
 * @property {HTMLElement} tools
 * @property {HTMLElement} tip
 * @property {() => import("./timeline_bars.js").Hit[]} hits
 * @property {(op: number) => void} select Selects without moving the view.
 * @property {() => void} redraw
 */

const ZOOM_STEP = 1.6;

/**
 * One for each operation under the pointer, topmost first.
 * @type {(controls: Controls, pixel: [number, number]) => import("./timeline_bars.js").Hit[]}
 */
function hitsUnder({ hits }, [x, y]) {
  const under = hits().filter(
    ({ box: [left, top, width, height] }) =>
      x >= left && x <= left + width && y >= top && y <= top + height,
  );
  return [...new Map(under.map((hit) => [hit.op.op, hit])).values()].reverse();
}

/** @type {(controls: Controls, x: number) => void} */
function scrubTo({ focus, scale }, x) {
  const ms = scale.ms(Math.min(Math.max(x, -8), scale.width + 8));
  focus.set({ ms: Math.min(Math.max(Math.round(ms), scale.first), scale.last), playing: false });
}

/** @type {(controls: Controls) => void} */
function bindRuler(controls) {
  const { ruler, scale, session, tip } = controls;
  ruler.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    ruler.setPointerCapture(event.pointerId);
    tip.hidden = true;
    scrubTo(controls, event.offsetX);
  });
  ruler.addEventListener("pointermove", (event) => {
    if (ruler.hasPointerCapture(event.pointerId)) scrubTo(controls, event.offsetX);
    else
      showTip(
        tip,
        describeMoment(
          session,
          Math.max(scale.ms(event.offsetX), scale.first),
          (2 * scale.span) / scale.width,
        ),
        event,
      );
  });
}

/** @type {(controls: Controls) => void} */
function bindLanes(controls) {
  const { canvas, scale, scroller, focus, tip, redraw } = controls;
  followPointers(canvas, {
    pan(right, down) {
      scale.show(scale.ms(-right));
      scroller.scrollTop -= down;
      redraw();
    },
    zoom: (factor, [x]) => scale.zoom(factor, scale.ms(x)),
    hover(pixel, event) {
      const [hit, ...others] = pixel ? hitsUnder(controls, pixel) : [];
      canvas.style.cursor = hit ? "pointer" : "";
      showTip(tip, hit ? describeHit(hit, others.length) : [], event);
    },
    pick(pixel) {
      const { selected } = focus.now;
      const ops = hitsUnder(controls, pixel).map((hit) => hit.op.op);
      const next =
        ops[(ops.indexOf(selected && "op" in selected ? selected.op : -1) + 1) % ops.length];
      if (next === undefined) scrubTo(controls, pixel[0]);
      else controls.select(next);
    },
  });
}

/** @type {(controls: Controls, surface: HTMLElement) => void} */
function bindWheel({ scale, ruler, tip, redraw }, surface) {
  /** @type {(event: WheelEvent) => void} */
  const turn = (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    tip.hidden = true;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      scale.show(scale.ms((event.deltaX || event.deltaY) * unit));
    } else if (event.ctrlKey || event.metaKey || surface === ruler) {
      // A pinch comes in far smaller steps than a wheel's notch.
      const steps = Math.min(Math.max((event.deltaY * unit) / 40, -0.6), 0.6);
      scale.zoom(ZOOM_STEP ** -steps, scale.ms(event.offsetX));
    } else {
      return;
    }
    event.preventDefault();
    redraw();
  };
  surface.addEventListener("wheel", turn, { passive: false });
  surface.addEventListener("pointerleave", () => {
    tip.hidden = true;
  });
}

/** @type {(controls: Controls) => void} */
function bindKeys({ scale, focus, root, scroller, tools, redraw }) {
  const pivot = () => (scale.has(focus.now.ms) ? focus.now.ms : scale.from + scale.span / 2);
  const actions = [
    {
      key: "a",
      face: "‹",
      name: "Earlier",
      act: () => {
        scale.show(scale.from - scale.span / 5);
      },
    },
    {
      key: "d",
      face: "›",
      name: "Later",
      act: () => {
        scale.show(scale.from + scale.span / 5);
      },
    },
    {
      key: "-",
      face: "−",
      name: "Show more time",
      act: () => {
        scale.zoom(1 / ZOOM_STEP, pivot());
      },
    },
    {
      key: "+",
      face: "+",
      name: "Show less time",
      act: () => {
        scale.zoom(ZOOM_STEP, pivot());
      },
    },
    {
      key: "0",
      face: "Fit",
      name: "Show the whole session",
      act: () => {
        scale.show(scale.first, Infinity);
      },
    },
  ];
  for (const { key, face, name, act } of actions) {
    const button = tools.appendChild(document.createElement("button"));
    button.textContent = face;
    button.ariaLabel = name;
    button.title = `${name} (${key.toUpperCase()})`;
    button.addEventListener("click", () => {
      act();
      redraw();
    });
  }
  root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key === "=" ? "+" : event.key.toLowerCase();
    if (key === "w" || key === "s") scroller.scrollTop += key === "w" ? -ROW.height : ROW.height;
    actions.find((action) => action.key === key)?.act();
    redraw();
  });
}

/** @type {(controls: Controls) => void} */
export function bindInput(controls) {
  bindRuler(controls);
  bindLanes(controls);
  bindWheel(controls, controls.ruler);
  bindWheel(controls, controls.canvas);
  bindKeys(controls);
}
