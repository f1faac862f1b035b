/** Which part of the game's world the map shows. +y is up. */

/** @import { Place } from "./state.js" */

const MARGIN_PIXELS = 44;
const LEAST_EXTENT = 20;
const GRID_PIXELS = 48;

export class Camera {
  x = 0;
  y = 0;
  unitsPerPixel = 0;
  width = 1;
  height = 1;
  /** It keeps everything in view by itself, until it is zoomed by hand. */
  isFitting = true;

  /** @param {Place} place */
  toPixels([x, y]) {
    return [this.width / 2 + (x - this.x) / this.unitsPerPixel, this.height / 2 - (y - this.y) / this.unitsPerPixel];
  }

  /** @type {(left: number, top: number) => [number, number]} */
  toWorld(left, top) {
    return [this.x + (left - this.width / 2) * this.unitsPerPixel, this.y - (top - this.height / 2) * this.unitsPerPixel];
  }

  /** @param {Place} place */
  shows(place, marginPixels = 0) {
    const [left, top] = this.toPixels(place);
    return Math.min(left, top, this.width - left, this.height - top) >= marginPixels;
  }

  /** A round number of units, for the lines of the grid. */
  get gridUnits() {
    const least = GRID_PIXELS * this.unitsPerPixel;
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
  }

  /**
   * It moves only when something leaves the view or all has shrunk, as a map that drifts is hard to grab.
   * @param {Place[]} places The listener's first
   */
  follow(places) {
    if (!this.isFitting) {
      if (!this.shows(places[0], MARGIN_PIXELS / 2)) [this.x, this.y] = places[0];
      return;
    }
    const [xs, ys] = [0, 1].map((axis) => places.map((place) => place[axis]));
    const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const room = (/** @type {number} */ pixels) => Math.max(1, pixels - 2 * MARGIN_PIXELS);
    const needed = Math.max(
      Math.max(LEAST_EXTENT, right - left) / room(this.width),
      Math.max(LEAST_EXTENT, top - bottom) / room(this.height),
    );
    const fits = this.unitsPerPixel > 0 && places.every((place) => this.shows(place, MARGIN_PIXELS / 2));
    if (fits && this.unitsPerPixel < 3 * needed) return;
    [this.x, this.y, this.unitsPerPixel] = [(left + right) / 2, (bottom + top) / 2, 1.15 * needed];
  }

  /**
   * @param {number} factor
   * @param {Place} centre
   */
  zoom(factor, centre) {
    [this.x, this.y] = centre;
    this.unitsPerPixel = Math.min(1e8, Math.max(1e-4, this.unitsPerPixel / factor));
    this.isFitting = false;
  }

  fit() {
    [this.isFitting, this.unitsPerPixel] = [true, 0];
  }
}
