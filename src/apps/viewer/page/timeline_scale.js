// The stretch of time that the timeline shows, and where each moment falls across it.

const SHORTEST_MS = 20;
/** Of the span: room at each end, so that a mark at the very start or end shows whole. */
const MARGIN = 0.01;

export class Scale {
  /**
   * @param {number} first The session's first moment.
   * @param {number} last
   */
  constructor(first, last) {
    this.first = first;
    this.last = Math.max(last, first + SHORTEST_MS);
    this.from = first;
    this.span = this.last - first;
    /** In CSS pixels. */
    this.width = 1;
  }

  get to() {
    return this.from + this.span;
  }

  /** @param {number} ms */
  x(ms) {
    return ((ms - this.from) / this.span) * this.width;
  }

  /**
   * As `x`, but never far off the canvas, where dashes would be slow and labels lost.
   * @param {number} ms
   */
  near(ms) {
    return Math.min(Math.max(this.x(ms), -16), this.width + 16);
  }

  /** @param {number} x */
  ms(x) {
    return this.from + (x / this.width) * this.span;
  }

  /**
   * Comes as close to this as the session's length allows.
   * @param {number} from
   * @param {number} span
   */
  show(from, span = this.span) {
    this.span = Math.min(Math.max(span, SHORTEST_MS), (this.last - this.first) / (1 - 2 * MARGIN));
    const margin = this.span * MARGIN;
    this.from = Math.max(Math.min(from, this.last + margin - this.span), this.first - margin);
  }

  /**
   * @param {number} factor Above 1 zooms in.
   * @param {number} pivot The moment that stays where it is.
   */
  zoom(factor, pivot) {
    const share = (pivot - this.from) / this.span;
    this.show(this.from, this.span / factor);
    this.show(pivot - share * this.span);
  }

  /** @param {number} ms */
  has(ms) {
    return ms >= this.from && ms <= this.to;
  }

  /** Round moments at least 70 pixels apart, and the step between them. */
  ticks() {
    const least = (this.span * 70) / this.width;
    const step =
      [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5].find(
        (ms) => ms >= least,
      ) ?? Math.ceil(least / 18e5) * 18e5;
    const times = [];
    for (let ms = Math.ceil(Math.max(this.from, 0) / step) * step; ms <= this.to; ms += step) {
      times.push(ms);
    }
    return { step, times };
  }
}

/**
 * A span in which a typical operation has room for its label, or all of a short session.
 * @type {(session: Session) => number}
 */
export function firstSpan({ ops, about }) {
  const lengths = ops
    .slice(0, 2000)
    .map((op) => op.sim_end_ms - op.sim_ms)
    .filter((ms) => ms > 0)
    .sort((a, b) => a - b);
  const span = Math.max(15 * (lengths[lengths.length >> 1] ?? Infinity), 20000);
  const whole = (about.to_ms - about.from_ms) / (1 - 2 * MARGIN);
  return whole < 1.6 * span ? whole : span;
}
