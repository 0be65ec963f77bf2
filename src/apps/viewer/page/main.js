// Unpacks the session and mounts every part of the page.
import { lookAt, mountAddress, placeOf } from "troupe/address.js";
import { el, find } from "troupe/dom.js";
import { mountFindings } from "troupe/findings.js";
import { createFocus } from "troupe/focus.js";
import { mountHeader } from "troupe/header.js";
import { mountKeys } from "troupe/keys.js";
import { mountMap } from "troupe/map.js";
import { mountInspector, mountQueue } from "troupe/panels.js";
import { load } from "troupe/recording.js";
import { mountSearch } from "troupe/search.js";
import { mountTimeline } from "troupe/timeline.js";
import { mountTransport } from "troupe/transport.js";

/** @param {Session} session */
function mount(session) {
  const focus = createFocus(session);
  mountHeader(session);
  const turnFinding = mountFindings(session, focus);
  const asked = placeOf(session, location.hash);
  if (Object.keys(asked).length > 0) lookAt(focus, asked);
  else turnFinding(0);

  mountAddress(session, focus);
  mountSearch(session, focus);
  mountMap(find("#map", HTMLElement), session, focus);
  mountTimeline(find("#timeline", HTMLElement), session, focus);
  mountInspector(session, focus);
  mountQueue(session, focus);
  mountKeys(session, focus, mountTransport(session, focus), turnFinding);
}

try {
  mount(await load());
} catch (error) {
  find("#notices", HTMLElement).append(el("p", `This page is damaged, or the browser is too old for it: ${error}`));
  throw error;
}
