/** Puts into words the server's answer to whether a thing is heard. The page never works that out itself. */

import { spoken } from "../page.js";

/** @import { Unheard } from "./state.js" */

/**
 * Such as "world is muted". The cause may be a bus far above the one that the sound plays on.
 * @param {Unheard} unheard
 */
export const whyText = ({ reason, cause }) => {
  if (!cause) return reason;
  return reason === "not soloed" ? `${spoken(cause)} is soloed` : `${spoken(cause)} is ${reason}`;
};

/** @param {{name: string, emitter?: string}} sound */
export const named = ({ name, emitter }) => (emitter ? `${spoken(name)} on ${emitter}` : spoken(name));
