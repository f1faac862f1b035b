/** What the feed says of an emitter, and what follows from that. */

import { spoken } from "../page.js";
import { linearScale, percent } from "./fader.js";
import { whyText } from "./hearing.js";
import { short } from "./widgets.js";

/** @import { Fader } from "./fader.js" */
/** @import { Emitter, Emitters, State } from "./state.js" */

const HEADING = linearScale([-180, 180], 0, (degrees) => `${Math.round(degrees)}°`);
/** @type {Emitter} */
const SILENT = { sounds: [], occlusion: 0, reach: 0, face: [0, 0] };

/**
 * A new emitter's place may come before its details. Those of the chosen one are read more often.
 * @type {(state: State) => Emitters}
 */
export function emittersOf({ emitters, emitter_details, emitter }) {
  const detailsOf = (/** @type {string} */ id) => (id === emitter.id && emitter.details) || emitter_details[id] || SILENT;
  return { ...emitters, details: Object.fromEntries(Object.keys(emitters.places).map((id) => [id, detailsOf(id)])) };
}

/**
 * @param {Emitters} emitters
 * @param {string} id
 */
export function description({ places, details, listener }, id) {
  const { sounds, reach, unheard, occlusion, cone, reverb } = details[id];
  const distance = Math.hypot(...places[id].map((value, axis) => value - listener[axis]));
  const why = unheard?.reason === "too far" ? `it is too far, as its sound carries ${short(reach)}` : unheard && whyText(unheard);
  return [
    `${id} is at ${places[id].map(short).join(", ")}, which is ${short(distance)} away.`,
    sounds.length ? `It plays ${[...new Set(sounds)].map(spoken).join(", ")}.` : "It plays nothing.",
    why ? `It is not heard: ${why}.` : "",
    occlusion ? `It is ${percent(occlusion)} occluded.` : "",
    cone ? `Its cone is ${short(cone[0])}° wide, and fades out to ${short(cone[1])}°.` : "",
    reverb ? `Its reverb is ${spoken(reverb)}.` : "",
  ].join(" ");
}

/** @type {(emitters: Emitters, id: string) => "quiet" | "far" | "heard"} */
export function lookOf({ details }, id) {
  const { sounds, unheard } = details[id];
  if (unheard?.reason === "too far") return "far";
  return unheard || !sounds.length ? "quiet" : "heard";
}

/** @type {(fader: Fader, degrees: number) => void} */
export function showHeading(fader, degrees) {
  fader.show(HEADING, Math.abs(degrees) > 180 ? degrees - 360 * Math.round(degrees / 360) : degrees);
}
