/** Faders for the project's parameters: the global ones, or an emitter's own. */

import { spoken } from "../page.js";
import { Fader, linearScale } from "./fader.js";
import { keyed } from "./widgets.js";

/** @import { Scale } from "./fader.js" */
/** @import { Param } from "./state.js" */

/**
 * A parameter with labels has a notch for each.
 * @type {(param: Param) => Scale}
 */
export function paramScale({ range, initial, labels }) {
  const scale = linearScale(range, initial);
  if (!labels.length) return scale;
  const text = (/** @type {number} */ value) => spoken(labels[Math.min(labels.length - 1, Math.round(value))]);
  return { ...scale, value: (travel) => Math.round(scale.value(travel)), text, notches: range[1] };
}

/**
 * @param {HTMLElement} parent
 * @param {string} prefix Sets these faders' names apart from those of the same parameters elsewhere
 * @param {(name: string, value: number) => void} send
 */
export const paramFaders = (parent, prefix, send) =>
  keyed(
    parent,
    (name) =>
      new Fader({ name: `${prefix} ${name}`, label: spoken(name), className: "violet", send: (value) => send(name, value) }),
  );
