// Builds the panels' elements. A string always becomes a text node, so users' text stays text.
import { count } from "troupe/format.js";

/** @typedef {Node | string | null | false | {length: number, [index: number]: Content}} Content */

/** The most rows that a list shows. */
export const LIST_LIMIT = 50;

/**
 * @param {string} tag its name, then any classes: "span.faint"
 * @param {Content[]} content
 */
export function el(tag, ...content) {
  const [name = "", ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  /** @param {Content} item */
  const add = (item) => {
    if (typeof item === "string" || item instanceof Node) element.append(item);
    else if (item) Array.from(item).forEach(add);
  };
  content.forEach(add);
  return element;
}

/**
 * An element of index.html.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/**
 * Labels and values; a pair without a value is left out.
 * @param {[string, Content][]} pairs
 */
export function facts(pairs) {
  return el("dl", pairs.map(([label, value]) => value ? [el("dt", label), el("dd", value)] : null));
}

/**
 * The first rows of a list, and a count of the rest.
 * @template T
 * @param {string[]} headings
 * @param {T[]} rows
 * @param {(row: T) => Content[]} cells
 */
export function table(headings, rows, cells) {
  const body = rows.slice(0, LIST_LIMIT).map((row) => el("tr", cells(row).map((cell) => el("td", cell))));
  return [
    el("table", el("thead", el("tr", headings.map((text) => el("th", text)))), el("tbody", body)),
    rows.length > LIST_LIMIT && el("p.faint", `and ${count(rows.length - LIST_LIMIT, "more", "more")}`),
  ];
}

/**
 * Whether they are the same element but for their content.
 * @param {Node} a
 * @param {Node} b
 */
function isAlike(a, b) {
  return a instanceof Element && b instanceof Element && a.tagName === b.tagName &&
    a.className === b.className && a.getAttribute("href") === b.getAttribute("href");
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patch(old, fresh) {
  let present = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    const next = present?.nextSibling ?? null;
    if (!present) old.appendChild(node);
    else if (present instanceof Text && node instanceof Text) {
      if (present.data !== node.data) present.data = node.data;
    } else if (isAlike(present, node)) patch(present, node);
    else present.replaceWith(node);
    present = next;
  }
  while (present?.nextSibling) present.nextSibling.remove();
  present?.remove();
}

/**
 * Gives an element this content. What has not changed stays in place, so that a link can be
 * clicked, and keeps the keyboard's focus, during playback.
 * @param {Element} element
 * @param {Content[]} content
 */
export function show(element, ...content) {
  patch(element, el("div", content));
}
