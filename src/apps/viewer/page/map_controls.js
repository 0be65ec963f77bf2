// What lies over the map: the storey switch, the zoom buttons, the legend, the scale bar and the tip.

import { ZOOM_STEP } from "troupe/map_gestures.js";
import { mountLegend } from "troupe/map_legend.js";

/** @typedef {import("troupe/map_camera.js").Camera} Camera */
/** @typedef {import("troupe/map_gestures.js").Gestures} Gestures */
/** @typedef {import("troupe/map_labels.js").Target} Target */
/** @typedef {import("troupe/map_marks.js").Colours} Colours */

const SHORTEST_BAR_PX = 44;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent @param {Tag} tag @param {string} className
 */
export function add(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** @param {HTMLElement} parent @param {string} className @param {string} name */
function addGroup(parent, className, name) {
  const group = add(parent, "div", `map-buttons ${className}`);
  return Object.assign(group, { role: "group", ariaLabel: name });
}

/** @param {HTMLElement} group @param {string} text @param {string} title @param {() => void} onclick */
function addButton(group, text, title, onclick) {
  const button = add(group, "button", "");
  return Object.assign(button, { type: "button", textContent: text, title, ariaLabel: title, onclick });
}

/** @param {HTMLElement} tip @param {Target | null} target @param {Camera} camera */
function showTip(tip, target, camera) {
  tip.hidden = !target;
  if (!target) return;
  tip.replaceChildren();
  add(tip, "b", "").textContent = target.text;
  tip.append(target.more && ` ${target.more}`);
  const [x, y] = target.pixel;
  const gap = target.radius * 1.6 + 6;
  const left = Math.max(Math.min(x - tip.offsetWidth / 2, camera.width - tip.offsetWidth), 0);
  const above = y - gap - tip.offsetHeight;
  tip.style.translate = `${Math.round(left)}px ${Math.round(above < 0 ? y + gap : above)}px`;
}

/** @param {HTMLElement} element @param {Session} session @param {FocusStore} focus @param {Gestures} on */
export function mountControls(element, session, focus, on) {
  const storeyGroup = addGroup(element, "map-storeys", "Storey");
  /** @type {Storey[] | null} */
  let listed = null;
  /** @type {HTMLButtonElement[]} */
  let storeys = [];
  const listStoreys = () => {
    const level = session.storeysAt(focus.now.ms);
    if (level === listed) return;
    listed = level;
    storeyGroup.hidden = level.length < 2;
    storeyGroup.replaceChildren();
    storeys = level.map(({ y }, storey) => {
      const height = `${Number(y.toFixed(1))} m`;
      const title = `The storey at ${height} (Page Up, Page Down)`;
      return addButton(storeyGroup, height, title, () => focus.set({ storey }));
    });
  };
  listStoreys();

  const zoom = addGroup(element, "map-zoom", "Zoom");
  addButton(zoom, "+", "Zoom in (+)", () => on.zoom(ZOOM_STEP));
  addButton(zoom, "−", "Zoom out (-)", () => on.zoom(1 / ZOOM_STEP));
  addButton(zoom, "Fit", "Fit the whole level (0)", on.fit);

  const foot = add(element, "div", "map-foot");
  const legend = Object.assign(add(foot, "ul", "map-legend"), { ariaLabel: "Legend" });
  const paintLegend = mountLegend(legend, session);
  const bar = add(add(foot, "div", "map-scale"), "div", "");
  const tip = Object.assign(add(element, "div", "map-tip"), { role: "tooltip", hidden: true });

  /** @param {Camera} camera @param {Colours} colours @param {Target | null} hovered */
  const update = (camera, colours, hovered) => {
    listStoreys();
    storeys.forEach((button, index) => (button.ariaPressed = String(index === focus.now.storey)));
    const metres = camera.roundLength(SHORTEST_BAR_PX);
    const length = `${Number(metres.toPrecision(1))} m`;
    if (bar.textContent !== length) bar.textContent = length;
    bar.style.width = `${metres * camera.scale}px`;
    paintLegend(colours);
    showTip(tip, hovered, camera);
  };
  return { foot, update };
}
