/** What the feed says of an emitter, and what follows from that. */

import { spoken } from "../page.js";
import { percent } from "./fader.js";
import { short } from "./widgets.js";

/** @import { Emitters, State } from "./state.js" */

const SILENT = { sounds: [], occlusion: 0, paused: false, reach: 0 };

/**
 * A new emitter's place may come before its details.
 * @type {(state: State) => Emitters}
 */
export const emittersOf = ({ emitters, emitter_details }) => ({
  ...emitters,
  details: Object.fromEntries(Object.keys(emitters.places).map((id) => [id, emitter_details[id] ?? SILENT])),
});

/**
 * @param {Emitters} emitters
 * @param {string} id
 */
export function hearing({ places, details, listener }, id) {
  const distance = Math.hypot(...places[id].map((value, axis) => value - listener[axis]));
  return { distance, isFar: details[id].sounds.length > 0 && distance >= details[id].reach };
}

/**
 * @param {Emitters} emitters
 * @param {string} id
 */
export function description(emitters, id) {
  const { sounds, reach, paused, occlusion } = emitters.details[id];
  const { distance, isFar } = hearing(emitters, id);
  return [
    `${id} is at ${emitters.places[id].map(short).join(", ")}, which is ${short(distance)} away.`,
    sounds.length ? `It plays ${[...new Set(sounds)].map(spoken).join(", ")}.` : "It plays nothing.",
    isFar ? `It is too far: its sound carries ${short(reach)}.` : "",
    paused ? "It is paused." : "",
    occlusion ? `It is ${percent(occlusion)} occluded.` : "",
  ].join(" ");
}

/** @type {(emitters: Emitters, id: string) => "quiet" | "far" | "heard"} */
export function lookOf(emitters, id) {
  const { sounds, paused } = emitters.details[id];
  if (!sounds.length || paused) return "quiet";
  return hearing(emitters, id).isFar ? "far" : "heard";
}
