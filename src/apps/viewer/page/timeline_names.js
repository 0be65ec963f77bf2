// The names beside the lanes. Only the lanes in view have an element in the document.
import { duration } from "troupe/format.js";
import { lagAt } from "troupe/timeline_lag.js";

/** @typedef {import("./timeline_lanes.js").Lane} Lane */

/** @type {(lane: Lane, focus: FocusStore) => HTMLButtonElement} */
function makeName({ entity, part, height, blamed }, focus) {
  const button = document.createElement("button");
  const name = document.createElement("span");
  name.textContent = part === null ? (entity ?? "the scene") : `.${part}`;
  button.append(name, document.createElement("small"));
  button.title = [
    entity ?? "Operations that have no entity",
    ...(part === null ? [] : [part]),
  ].join(".");
  button.classList.toggle("part", part !== null);
  button.classList.toggle("blamed", blamed);
  button.style.height = `${height}px`;
  button.disabled = entity === null;
  button.addEventListener("click", () => {
    if (entity !== null) focus.set({ selected: { entity } });
  });
  return button;
}

/**
 * Returns what brings the names up to date.
 * @type {(column: HTMLElement, session: Session, focus: FocusStore) => (shown: Lane[], scroll: number) => void}
 */
export function mountNames(column, session, focus) {
  /** @type {Map<Lane, HTMLButtonElement>} */
  const buttons = new Map();
  return (shown, scroll) => {
    const { selected, ms } = focus.now;
    for (const [lane, button] of buttons) {
      if (shown.includes(lane)) continue;
      button.remove();
      buttons.delete(lane);
    }
    shown.forEach((lane, index) => {
      const button =
        buttons.get(lane) ??
        column.insertBefore(makeName(lane, focus), column.children[index] ?? null);
      buttons.set(lane, button);
      button.style.top = `${lane.top - scroll}px`;
      button.ariaPressed = String(
        selected !== null && "entity" in selected && selected.entity === lane.entity,
      );
      const lag = lane.late ? lagAt(session, lane, ms) : 0;
      const note = [lane.blamed ? "⚠︎ at fault" : "", lag >= 1 ? `${duration(lag)} behind` : ""]
        .filter(Boolean)
        .join("\n");
      if (button.lastChild && button.lastChild.textContent !== note)
        button.lastChild.textContent = note;
    });
  };
}
