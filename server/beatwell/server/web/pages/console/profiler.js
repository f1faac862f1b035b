/** What sounds now, and why something does not. */

import { spoken } from "../page.js";
import { emittersOf, hearing } from "./emitters.js";
import { byId, decibels, short, showRows } from "./widgets.js";

/** @import { Panel, State } from "./state.js" */
/** @typedef {[string, string, string?]} Row */

const MOST_STANDING = 24;

const named = (/** @type {{name: string, emitter?: string}} */ { name, emitter }) =>
  emitter ? `${spoken(name)} on ${emitter}` : spoken(name);

const ago = (/** @type {number} */ seconds) => (seconds < 60 ? `${seconds} s ago` : `${Math.floor(seconds / 60)} min ago`);

/** @type {(state: State) => Row[]} */
function sounding({ sounds, transport, faders }) {
  /** @type {Row[]} */
  const music = transport.state === "playing" ? [[spoken(transport.title ?? ""), "track"]] : [];
  /** @type {Row[]} */
  const beds = Object.entries(faders.beds)
    .filter(([, gain]) => gain > 0)
    .map(([name, gain]) => [spoken(name), `bed, ${decibels(gain)}`]);
  /** @type {Row[]} */
  const rows = sounds.sounding.map((sound) => [
    named(sound),
    `${spoken(sound.bus)}, ${sound.gain ? decibels(sound.gain) : "muted"}`,
    sound.gain ? "" : "alarm",
  ]);
  if (sounds.count > rows.length) rows.push([`and ${sounds.count - rows.length} older`, ""]);
  return [...music, ...beds, ...rows];
}

/**
 * What keeps a sound from being heard right now.
 * @type {(state: State) => Row[]}
 */
function standing(state) {
  const { mix, faders } = state;
  const emitters = emittersOf(state);
  /** @type {Row[]} */
  const rows = [];
  for (const name of mix.muted) rows.push([spoken(name), "muted"]);
  for (const name of mix.paused) rows.push([spoken(name), "paused"]);
  if (mix.soloed.length) rows.push([`all but ${mix.soloed.map(spoken).join(", ")}`, "solo"]);
  for (const [name, gain] of Object.entries(faders.volumes)) if (!gain) rows.push([spoken(name), "volume at 0"]);
  for (const [emitter, { sounds, paused, reach }] of Object.entries(emitters.details)) {
    const { distance, isFar } = hearing(emitters, emitter);
    if (!sounds.length || !(paused || isFar)) continue;
    rows.push([named({ name: sounds[0], emitter }), paused ? "paused" : `too far: ${short(distance)} of ${short(reach)}`]);
  }
  if (rows.length > MOST_STANDING) rows.splice(MOST_STANDING, Infinity, [`and ${rows.length - MOST_STANDING} more`, ""]);
  return rows;
}

/** @type {() => Panel} */
export const profilerPanel = () => ({
  id: "profiler",
  parts: ["sounds", "emitters", "emitter_details", "transport", "faders", "mix"],
  draw(state) {
    showRows(byId("sounding"), sounding(state));
    /** @type {Row[]} */
    const past = state.sounds.left_out.map((each) => [named(each), `${each.reason}, ${ago(each.seconds_ago)}`, "past"]);
    showRows(byId("left-out"), [...past, ...standing(state)]);
  },
});
