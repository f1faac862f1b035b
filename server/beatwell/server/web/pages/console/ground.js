/** What is painted on the map: its grid, the chosen emitter's reach, cones, and a crowd of emitters as dots. */

import { freshContext } from "../page.js";
import { lookOf } from "./emitters.js";
import { byId } from "./widgets.js";

/** @import { Camera } from "./camera.js" */
/** @import { Emitters } from "./state.js" */

const [LETTER_PIXELS, LINE_PIXELS, LONGEST_LABEL] = [7.3, 15, 16];
const [DOT_PIXELS, CONE_PIXELS] = [3.5, 36];
const COLOURS = { heard: "#4be39a", far: "#ff6a5c", quiet: "#7d838c" };

/**
 * @param {Camera} camera
 * @param {Emitters} emitters
 * @param {string | undefined} chosen
 */
export function drawGrid(camera, { places, details }, chosen) {
  const { context, width, height } = freshContext(byId("grid"));
  const step = camera.gridUnits;
  const [left, top] = camera.toWorld(0, 0);
  const [firstX, firstY] = camera.toPixels([Math.ceil(left / step) * step, Math.floor(top / step) * step, 0]);
  const [originX, originY] = camera.toPixels([0, 0, 0]);
  const pixels = step / camera.unitsPerPixel;
  context.fillStyle = "#4be39a1c";
  for (let x = firstX; x < width; x += pixels) context.fillRect(Math.round(x), 0, 1, height);
  for (let y = firstY; y < height; y += pixels) context.fillRect(0, Math.round(y), width, 1);
  context.fillRect(Math.round(originX), 0, 1, height);
  context.fillRect(0, Math.round(originY), width, 1);
  if (chosen === undefined || !details[chosen].reach) return;
  const [x, y] = camera.toPixels(places[chosen]);
  context.beginPath();
  context.arc(x, y, details[chosen].reach / camera.unitsPerPixel, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: "#4be39a12", strokeStyle: "#4be39a88" });
  context.fill();
  context.stroke();
}

/**
 * Over the grid: a sector for each cone's inner and outer angles. The chosen emitter's go as far as its sound.
 * @param {Camera} camera
 * @param {Emitters} emitters
 * @param {string[]} ids
 * @param {string | undefined} chosen
 */
export function drawCones(camera, { places, details }, ids, chosen) {
  const context = byId("grid").getContext("2d");
  context.fillStyle = "#ffb03a2e";
  for (const id of ids) {
    const { cone = [], face, reach } = details[id];
    const [x, y] = camera.toPixels(places[id]);
    const radius = Math.max(CONE_PIXELS, id === chosen ? reach / camera.unitsPerPixel : 0);
    for (const degrees of cone) {
      const [from, to] = [-1, 1].map((side) => ((face[0] - 90 + (side * degrees) / 2) * Math.PI) / 180);
      context.beginPath();
      context.moveTo(x, y);
      context.arc(x, y, radius, from, to);
      context.fill();
    }
  }
}

/**
 * The marks that have room for their label below them, clear of the edge, the other labels and the other marks.
 * @param {Camera} camera
 * @param {Emitters} emitters
 */
export function labelled(camera, { places, listener }) {
  const ids = Object.keys(places);
  const boxes = [listener, ...Object.values(places)].map((place) => [...camera.toPixels(place), 7]);
  const fits = (/** @type {string} */ id) => {
    const [x, y] = camera.toPixels(places[id]);
    const box = [x, y + LINE_PIXELS + 4, (LETTER_PIXELS * Math.min(id.length, LONGEST_LABEL)) / 2];
    const collides = boxes.some(
      ([otherX, otherY, half]) => Math.abs(otherX - x) < half + box[2] + 2 && Math.abs(otherY - box[1]) < LINE_PIXELS,
    );
    const isInside = Math.min(x, camera.width - x) > box[2] && box[1] + LINE_PIXELS < camera.height;
    return !collides && isInside && boxes.push(box) > 0;
  };
  return new Set(ids.filter(fits));
}

/**
 * Over the grid.
 * @param {Camera} camera
 * @param {Emitters} emitters
 */
export function drawDots(camera, emitters) {
  const context = byId("grid").getContext("2d");
  for (const [id, place] of Object.entries(emitters.places)) {
    const [x, y] = camera.toPixels(place);
    context.fillStyle = COLOURS[lookOf(emitters, id)];
    context.beginPath();
    context.arc(x, y, DOT_PIXELS, 0, 2 * Math.PI);
    context.fill();
  }
}
