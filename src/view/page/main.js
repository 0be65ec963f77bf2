// Unpacks the session and mounts every part of the page.
import { createFocus } from "troupe/focus.js";
import { mountMap } from "troupe/map.js";
import { load } from "troupe/recording.js";
import { mountTimeline } from "troupe/timeline.js";

const session = await load();
const focus = createFocus(session);
const asked = new URLSearchParams(location.hash.slice(1));
const entity = asked.get("entity");
const op = asked.get("op");
focus.set({
  ms: Number(asked.get("t")) * 1000,
  storey: Number(asked.get("storey")),
  selected: entity ? { entity } : op ? { op: Number(op) } : null,
});
mountMap(/** @type {HTMLElement} */ (document.getElementById("map")), session, focus);
mountTimeline(/** @type {HTMLElement} */ (document.getElementById("timeline")), session, focus);
