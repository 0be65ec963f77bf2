// Play, pause, step, speed and scrub.
import { find } from "troupe/dom.js";
import { clock } from "troupe/format.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
/** After a longer frame, as in a hidden tab, playback goes on from where it was. */
const LONGEST_FRAME_MS = 250;
/** The share of a tick within which a time, rounded on its way here, is taken to be on it. */
const ON_TICK = 1e-3;

/**
 * @typedef {object} Transport
 * @property {() => void} toggle
 * @property {(ticks: number) => void} step
 * @property {(notches: number) => void} hasten
 */

/**
 * @param {Session} session
 * @param {FocusStore} focus
 * @returns {Transport}
 */
export function mountTransport({ about }, focus) {
  const play = find("#play", HTMLButtonElement);
  const speed = find("#speed", HTMLSelectElement);
  const scrub = find("#scrub", HTMLInputElement);
  const time = find("#clock", HTMLElement);
  const tick = find("#tick", HTMLElement);
  const ticksNow = () => (focus.now.ms * about.tick_rate) / 1000;

  /** @type {Transport} */
  const transport = {
    toggle() {
      const { playing, ms } = focus.now;
      focus.set({ playing: !playing, ms: !playing && ms >= about.to_ms ? about.from_ms : ms });
    },
    step(ticks) {
      const from = ticks > 0 ? Math.floor(ticksNow() + ON_TICK) : Math.ceil(ticksNow() - ON_TICK);
      focus.set({ playing: false, ms: ((from + ticks) * 1000) / about.tick_rate });
    },
    hasten(notches) {
      focus.set({ speed: SPEEDS[SPEEDS.indexOf(focus.now.speed) + notches] ?? focus.now.speed });
    },
  };

  speed.append(...SPEEDS.map((value) => new Option(`${value}×`, String(value))));
  scrub.min = String(about.from_ms);
  scrub.max = String(about.to_ms);
  play.addEventListener("click", transport.toggle);
  find("#back", HTMLElement).addEventListener("click", () => transport.step(-1));
  find("#forward", HTMLElement).addEventListener("click", () => transport.step(1));
  speed.addEventListener("change", () => focus.set({ speed: Number(speed.value) }));
  scrub.addEventListener("input", () => focus.set({ ms: scrub.valueAsNumber, playing: false }));

  let lastFrame = 0;
  focus.watch((now, before) => {
    if (now.playing !== before?.playing) play.textContent = now.playing ? "Pause" : "Play";
    if (now.speed !== before?.speed) speed.value = String(now.speed);
    scrub.value = String(now.ms);
    scrub.ariaValueText = time.textContent = clock(now.ms);
    tick.textContent = `tick ${Math.floor(ticksNow() + ON_TICK)}`;

    const frame = performance.now();
    const passed = before?.playing ? Math.min(frame - lastFrame, LONGEST_FRAME_MS) : 0;
    lastFrame = frame;
    if (now.playing) {
      const ms = now.ms + passed * now.speed;
      focus.set({ ms, playing: ms < about.to_ms });
    }
  });
  return transport;
}
