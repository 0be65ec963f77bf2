// Finds an entity by part of its name, or an operation by its number.
import { lookAt } from "troupe/address.js";
import { el, find } from "troupe/dom.js";
import { count } from "troupe/format.js";
import { describe } from "troupe/links.js";

const SHOWN = 12;

/**
 * Best first: the operation, the very name, names that begin so, and the rest.
 * @param {Session} session
 * @param {string} typed
 * @returns {{text: string, place: Partial<Focus>}[]}
 */
function matching(session, typed) {
  const wanted = typed.trim().toLowerCase();
  /** @param {string} name */
  const rank = (name) => (name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2);
  const entities = session.entities
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a.name.toLowerCase()) - rank(b.name.toLowerCase()))
    .map(({ name }) => ({ text: name, place: { selected: { entity: name } } }));
  const op = session.op(Number(/^(?:#|op *)(\d+)$/.exec(wanted)?.[1]));
  if (!op) return entities;
  const place = { ms: op.start_ms ?? op.sim_ms, selected: { op: op.op } };
  return [{ text: `op ${op.op} ${describe(op)}`, place }, ...entities];
}

/**
 * @param {Session} session
 * @param {FocusStore} focus
 */
export function mountSearch(session, focus) {
  const input = find("#search", HTMLInputElement);
  const list = find("#matches", HTMLElement);
  /** @type {ReturnType<typeof matching>} */
  let matches = [];
  let active = 0;

  /** @param {number} index */
  function choose(index) {
    const match = matches[index];
    if (!match) return;
    lookAt(focus, match.place);
    input.value = "";
    input.blur();
  }

  function draw() {
    list.replaceChildren(...matches.slice(0, SHOWN).map(({ text }, i) => {
      const item = el("li", text);
      item.id = `match-${i}`;
      item.setAttribute("role", "option");
      item.ariaSelected = String(i === active);
      item.addEventListener("click", () => choose(i));
      return item;
    }));
    if (matches.length === 0) list.append(el("li.faint", "Nothing matches"));
    if (matches.length > SHOWN) list.append(el("li.faint", `and ${count(matches.length - SHOWN, "more", "more")}`));
    input.setAttribute("aria-activedescendant", `match-${active}`);
  }

  function open() {
    matches = matching(session, input.value);
    active = 0;
    list.hidden = false;
    input.ariaExpanded = "true";
    draw();
  }

  input.addEventListener("focus", open);
  input.addEventListener("input", open);
  input.addEventListener("blur", () => {
    list.hidden = true;
    input.ariaExpanded = "false";
  });
  // Or the input would lose the focus, and the list go, before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const shown = Math.max(1, Math.min(matches.length, SHOWN));
    if (event.isComposing) return;
    if (event.key === "Enter") choose(active);
    else if (event.key === "Escape") input.blur();
    else if (event.key === "ArrowDown") active = (active + 1) % shown;
    else if (event.key === "ArrowUp") active = (active + shown - 1) % shown;
    else return;
    event.preventDefault();
    draw();
  });
}
