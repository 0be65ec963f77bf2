// The shapes of the timeline. The lanes and the legend draw with the same ones.
import { palette } from "troupe/theme.js";

export class Pen {
  /**
   * Clears a canvas, and gives it a pixel for each of the screen's.
   * @param {HTMLCanvasElement} canvas
   * @param {number} width In CSS pixels, as is everything that is drawn.
   * @param {number} height
   */
  constructor(canvas, width, height) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("This browser cannot draw on a canvas.");
    const across = Math.round(width * devicePixelRatio);
    const down = Math.round(height * devicePixelRatio);
    if (canvas.width !== across) canvas.width = across;
    if (canvas.height !== down) canvas.height = down;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width + 1, height + 1);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    this.context = context;
    this.colours = palette();
  }

  /** @type {(x: number, y: number, width: number, height: number, colour: string, alpha?: number) => void} */
  box(x, y, width, height, colour, alpha = 1) {
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    this.context.globalAlpha = alpha;
    this.context.fillStyle = colour;
    this.context.fillRect(snap(x), snap(y), Math.max(snap(x + width) - snap(x), 1), snap(height));
    this.context.globalAlpha = 1;
  }

  /** @type {(x: number, y: number, width: number, height: number, colour: string) => void} */
  bar(x, y, width, height, colour) {
    if (width < 6) {
      this.box(x, y, width - 1, height, colour);
      return;
    }
    this.box(x - 1, y, width + 1, height, this.colours.panel);
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.roundRect(Math.round(x), y, Math.round(x + width) - Math.round(x) - 1, height, 3);
    this.context.fill();
  }

  /** @type {(colour: string, dash?: number[], weight?: number) => void} */
  stroke(colour, dash = [], weight = 1) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = weight;
    this.context.setLineDash(dash);
    this.context.stroke();
  }

  /** @type {(x: number, y: number, width: number, height: number, colour: string, dash?: number[], weight?: number) => void} */
  outline(x, y, width, height, colour, dash = [], weight = 1) {
    const inner = Math.max(Math.round(x + width) - Math.round(x) - 1 - weight, 1);
    this.context.beginPath();
    this.context.roundRect(Math.round(x) + weight / 2, y + weight / 2, inner, height - weight, 2);
    this.stroke(colour, dash, weight);
  }

  /** @type {(x: number, y: number, width: number, height: number, colour: string) => void} */
  hatch(x, y, width, height, colour) {
    const { context } = this;
    this.box(x, y, width - 1, height, this.colours.panel);
    context.save();
    context.beginPath();
    context.rect(x, y, width - 1, height);
    context.clip();
    context.beginPath();
    for (let at = x - height; at < x + width; at += 5) {
      context.moveTo(at, y + height);
      context.lineTo(at + height, y);
    }
    context.globalAlpha = 0.5;
    this.stroke(colour);
    context.restore();
    this.outline(x, y, width, height, colour);
  }

  /** @type {(points: [number, number][]) => void} */
  path(points) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
  }

  /** @type {(x0: number, y0: number, x1: number, y1: number, colour: string, dash?: number[], weight?: number) => void} */
  line(x0, y0, x1, y1, colour, dash = [], weight = 1) {
    this.context.beginPath();
    this.context.moveTo(x0, y0);
    this.context.lineTo(x1, y1);
    this.stroke(colour, dash, weight);
  }

  /**
   * Fills the path, with a rim that sets it off from a bar of the same colour.
   * @type {(colour: string, hollow: boolean) => void}
   */
  mark(colour, hollow) {
    this.context.closePath();
    this.stroke(hollow ? colour : this.colours.panel, [], 2);
    this.context.fillStyle = hollow ? this.colours.panel : colour;
    this.context.fill();
  }

  /** @type {(x: number, y: number, hollow?: boolean) => void} */
  event(x, y, hollow = false) {
    const size = hollow ? 2.5 : 4;
    this.path([
      [x, y - size],
      [x + size, y],
      [x, y + size],
      [x - size, y],
    ]);
    this.mark(this.colours.text, hollow);
  }

  /** @type {(x: number, y: number, colour: string) => void} */
  instant(x, y, colour) {
    this.path([
      [x - 4.5, y - 4],
      [x + 4.5, y - 4],
      [x, y + 4],
    ]);
    this.mark(colour, false);
  }

  /** @type {(x: number, y: number, colour: string) => void} */
  cross(x, y, colour) {
    this.line(x - 3.5, y - 3.5, x + 3.5, y + 3.5, colour, [], 1.5);
    this.line(x - 3.5, y + 3.5, x + 3.5, y - 3.5, colour, [], 1.5);
  }

  /**
   * Tears off the end of a bar.
   * @type {(x: number, y: number, height: number) => void}
   */
  tear(x, y, height) {
    this.path([
      [x, y],
      [x - 1, y],
    ]);
    for (let tooth = 1; tooth <= 6; tooth++) {
      this.context.lineTo(x - (tooth % 2 ? 6 : 1), y + (height * tooth) / 6);
    }
    this.context.lineTo(x, y + height);
    this.context.fillStyle = this.colours.panel;
    this.context.fill();
  }

  /** @type {(x: number, y: number, width: number) => void} */
  barrier(x, y, width) {
    const { faint } = this.colours;
    this.box(x, y, width - 2, 1, faint, 0.7);
    this.box(x, y - 2, 1, 2, faint, 0.7);
    this.box(x + width - 3, y - 2, 1, 2, faint, 0.7);
  }

  /** @type {(x: number, y: number, width: number) => void} */
  wait(x, y, width) {
    this.line(x + 1, y, x + width - 1, y, this.colours.late, [2, 3], 2);
  }

  /** @type {(x: number, top: number, bottom: number, knots: number[]) => void} */
  tie(x, top, bottom, knots) {
    this.line(x, top, x, bottom, this.colours.text, [], 1.25);
    for (const y of knots) {
      this.context.beginPath();
      this.context.arc(x, y, 2.5, 0, 2 * Math.PI);
      this.mark(this.colours.text, true);
    }
  }

  /**
   * Writes as much as fits in `room`, or nothing if that is too little to read.
   * @type {(text: string, x: number, y: number, room: number, colour: string, backed?: boolean) => void}
   */
  label(text, x, y, room, colour, backed = false) {
    if (room < 14) return;
    const { context } = this;
    let shown = text;
    let width = context.measureText(text).width;
    if (width > room) {
      const letters = [...text];
      const kept = Math.floor((letters.length * (room - 10)) / width);
      if (kept < 3) return;
      shown = `${letters.slice(0, kept).join("")}…`;
      width = Math.min(context.measureText(shown).width, room);
    }
    if (backed) this.box(x - 2, y - 6, width + 4, 12, this.colours.panel);
    context.fillStyle = colour;
    context.fillText(shown, x, y + 0.5, room);
  }
}
