// The two panels that follow the cursor: the selection and the queue.
import { el, find, show, table } from "troupe/dom.js";
import { count } from "troupe/format.js";
import { inspectEntity } from "troupe/inspect_entity.js";
import { inspectOp } from "troupe/inspect_op.js";
import { opLink } from "troupe/links.js";

/**
 * @param {Session} session
 * @param {FocusStore} focus
 */
export function mountInspector(session, focus) {
  const panel = find("#inspector", HTMLDetailsElement);
  const body = find("#inspector > div", HTMLElement);
  focus.watch(({ selected, ms }, before) => {
    const changed = JSON.stringify(selected) !== JSON.stringify(before?.selected);
    if (selected && "entity" in selected) show(body, inspectEntity(session, selected.entity, ms));
    else if (changed) {
      const op = selected && session.op(selected.op);
      show(body, op ? inspectOp(session, op) : el("p.faint", "Click an entity on the map, or an operation on the timeline."));
    }
    if (changed && selected) {
      panel.open = true;
      panel.scrollTop = 0;
    }
  });
}

/**
 * @param {Session} session
 * @param {FocusStore} focus
 */
export function mountQueue(session, focus) {
  const title = find("#queue > summary", HTMLElement);
  const body = find("#queue > div", HTMLElement);
  focus.watch(({ ms }, before) => {
    if (ms === before?.ms) return;
    const entries = session.queueAt(ms);
    const barriers = entries.filter(({ kind }) => kind === "barrier").length;
    show(title, "Queue ", el("span.faint", `${count(barriers, "barrier")}, ${entries.length - barriers} waiting`));
    // What is blocked comes first, or a crowd's barriers would push it off the list.
    const rows = [
      ...entries.filter(({ blocked_by }) => blocked_by !== null),
      ...entries.filter(({ blocked_by }) => blocked_by === null),
    ];
    show(body, rows.length === 0 ? el("p.faint", "Empty at this moment.")
      : table(["op", "kind", "channels", "blocked by"], rows, ({ op, kind, channels, blocked_by }) =>
        [opLink(session, op), kind, channels, blocked_by !== null && opLink(session, blocked_by)]));
  });
}
