/** Bars and sections, from the feed's `song`. */

/** @import { Song } from "./state.js" */

/**
 * The bar that a beat is in. Bars count from 0, and a count-in has negative ones.
 * @param {Song} song
 * @param {number} beat
 */
export function barAt({ meters }, beat) {
  const index = Math.max(0, meters.findLastIndex(([from]) => from <= beat));
  const [from, first, upper, lower] = meters[index];
  const beats = (4 * upper) / lower;
  const passed = Math.floor((beat - from) / beats + 1e-9);
  const start = from + passed * beats;
  const end = Math.min(start + beats, meters[index + 1]?.[0] ?? Infinity);
  return { number: first + passed, start, end, upper, lower, count: Math.floor(((beat - start) * lower) / 4 + 1e-9) };
}

/**
 * As musicians count: "1.1" is beat 0.
 * @param {Song} song
 * @param {number} beat
 */
export function positionText(song, beat) {
  const { number, count } = barAt(song, beat);
  return `${number < 0 ? number : number + 1}.${count + 1}`;
}

/**
 * The beat on which the present time through the track began.
 * @param {Song} song
 * @param {number} beat
 */
export const lapStart = ({ repeats, end }, beat) => (repeats && beat > 0 ? beat - (beat % end) : 0);

/** @param {Song} song */
export const sectionSpans = ({ sections, end }) =>
  sections.map(([from, name], index) => ({ name, from, to: sections[index + 1]?.[0] ?? end }));
