// The keyboard's commands, and the list of them.
import { el, find, show } from "troupe/dom.js";
import { toggleTheme } from "troupe/theme.js";

/**
 * Whether the control that has the keyboard needs this key itself.
 * @param {KeyboardEvent} event
 */
function isTaken({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.closest("input[type=search], select, dialog")) return true;
  return key === " " && target.matches("button, summary, input[type=checkbox]");
}

/**
 * @param {Session} session
 * @param {FocusStore} focus
 * @param {import("troupe/transport.js").Transport} transport
 * @param {(by: number) => void} turnFinding
 */
export function mountKeys({ about }, focus, transport, turnFinding) {
  const dialog = find("#keys", HTMLDialogElement);
  /** @type {[label: string, does: string, Record<string, (shift: boolean) => void>][]} */
  const commands = [
    ["Space", "play or pause", { " ": transport.toggle }],
    [", .", "a tick back or on", { ",": () => transport.step(-1), ".": () => transport.step(1) }],
    ["← →", "a second back or on; ten with Shift", {
      ArrowLeft: (shift) => focus.set({ ms: focus.now.ms - (shift ? 10000 : 1000) }),
      ArrowRight: (shift) => focus.set({ ms: focus.now.ms + (shift ? 10000 : 1000) }),
    }],
    ["Home End", "the start or the end", {
      Home: () => focus.set({ ms: about.from_ms }),
      End: () => focus.set({ ms: about.to_ms }),
    }],
    ["[ ]", "slower or faster", { "[": () => transport.hasten(-1), "]": () => transport.hasten(1) }],
    ["p n", "the previous or next desync", { p: () => turnFinding(-1), n: () => turnFinding(1) }],
    ["/", "find an entity or an operation", { "/": () => find("#search", HTMLElement).focus() }],
    ["Esc", "select nothing", { Escape: () => focus.set({ selected: null }) }],
    ["t", "light or dark", { t: toggleTheme }],
    ["w a s d", "pan the map or the timeline, once clicked", {}],
    ["+ - 0", "zoom it, or show all", {}],
    ["PgUp PgDn", "a storey up or down, in the map", {}],
    ["?", "this list", { "?": () => dialog.showModal() }],
  ];
  const actions = new Map(commands.flatMap(([, , keys]) => Object.entries(keys)));

  show(find("#keys dl", HTMLElement), commands.map(([label, does]) => [el("dt", label), el("dd", does)]));
  find("#help", HTMLElement).addEventListener("click", () => dialog.showModal());
  addEventListener("keydown", (event) => {
    const action = actions.get(event.key);
    // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
    const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!action || chord || event.defaultPrevented || isTaken(event)) return;
    event.preventDefault();
    action(event.shiftKey);
  });
}
