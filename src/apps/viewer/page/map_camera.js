// Which part of the level the map shows. X runs to the right and Z down the screen.

/** @typedef {[x: number, y: number]} Pixel CSS pixels from the canvas's top left. */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

// In pixels a metre.
const CLOSEST = 400;
const CLOSEST_FIT = 90;
/** How far out one may zoom, as a share of the scale that fits. */
const FARTHEST = 0.25;
const MARGIN_PX = 14;
/** Clears the buttons at either side. */
const SIDE_MARGIN_PX = 56;

export class Camera {
  /** The middle of the canvas, in metres. */
  x = 0;
  z = 0;
  /** Pixels a metre. */
  scale = 1;
  width = 0;
  height = 0;
  /** Pixels at the bottom that the legend covers. */
  covered = 0;
  /** Until the reader moves it, it fits again whenever the canvas changes size. */
  fitted = true;

  /** @param {Box} bounds in metres */
  constructor(bounds) {
    this.bounds = bounds;
  }

  /** @param {Point} point @returns {Pixel} */
  toPixel(point) {
    return [
      (point[0] - this.x) * this.scale + this.width / 2,
      (point[2] - this.z) * this.scale + this.height / 2,
    ];
  }

  /** @param {Pixel} pixel @returns {Point} */
  toPoint([x, y]) {
    return [
      this.x + (x - this.width / 2) / this.scale,
      0,
      this.z + (y - this.height / 2) / this.scale,
    ];
  }

  /** @param {Pixel} pixel @param {number} beyond pixels outside the edge that still count */
  sees([x, y], beyond = 0) {
    return x >= -beyond && y >= -beyond && x <= this.width + beyond && y <= this.height + beyond;
  }

  /** Whether it is clear of the edges and the legend. @param {Point} point */
  showsWell(point) {
    const pixel = this.toPixel(point);
    return this.sees(pixel, -MARGIN_PX / 2) && pixel[1] <= this.height - this.covered;
  }

  /** @param {number} width @param {number} height @param {number} covered */
  resize(width, height, covered) {
    Object.assign(this, { width, height, covered });
    if (this.fitted) this.fit();
  }

  #fittingScale() {
    const { left, top, right, bottom } = this.bounds;
    const across = Math.max(this.width - 2 * SIDE_MARGIN_PX, 1) / (right - left);
    const down = Math.max(this.height - this.covered - 2 * MARGIN_PX, 1) / (bottom - top);
    return Math.min(across, down, CLOSEST_FIT);
  }

  fit() {
    const { left, top, right, bottom } = this.bounds;
    this.scale = this.#fittingScale();
    this.centre([(left + right) / 2, 0, (top + bottom) / 2]);
    this.fitted = true;
  }

  /** @param {Point} point */
  centre(point) {
    this.x = point[0];
    this.z = point[2] + this.covered / 2 / this.scale;
    this.fitted = false;
  }

  /** Moves the picture by so many pixels. @param {number} right @param {number} down */
  pan(right, down) {
    this.x -= right / this.scale;
    this.z -= down / this.scale;
    this.fitted = false;
  }

  /** @param {number} factor @param {Pixel} about what stays still */
  zoom(factor, about = [this.width / 2, (this.height - this.covered) / 2]) {
    const still = this.toPoint(about);
    this.scale = Math.min(Math.max(this.scale * factor, this.#fittingScale() * FARTHEST), CLOSEST);
    const moved = this.toPixel(still);
    this.pan(about[0] - moved[0], about[1] - moved[1]);
  }

  /** The least of 1, 2, 5, 10... metres that spans so many pixels. @param {number} pixels */
  roundLength(pixels) {
    const metres = pixels / this.scale;
    const power = 10 ** Math.floor(Math.log10(metres));
    return power * ([1, 2, 5].find((digit) => digit * power >= metres) ?? 10);
  }
}
