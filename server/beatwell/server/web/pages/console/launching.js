/** Commands that wait for the line that the player chose, and pads that blink while they do. */

import { light } from "../page.js";
import { byId, set } from "./widgets.js";

/** @import { Console, Transport } from "./state.js" */

export const STOPPED = "Start a track first.";

const line = () => byId("launch").querySelector(":checked").value;

/**
 * The server runs it at once unless music is playing.
 * @param {Console} app
 * @param {string} address
 * @param {string | number} value
 */
export function launch(app, address, value) {
  app.send(line() + address, value);
}

/**
 * @param {Console} app
 * @param {string} name
 */
export function launchTrack(app, name) {
  if (byId("by-rule").control.checked) app.send("/music", name);
  else launch(app, "/beat/start", name);
}

/**
 * The choice Rule is there only for a project with transitions, which starts with it.
 * @param {boolean} hasRules
 */
export function offerRules(hasRules) {
  const choice = byId("by-rule");
  if (choice.hidden !== hasRules) return;
  choice.hidden = !hasRules;
  if (hasRules || choice.control.checked) (hasRules ? choice.control : byId("launch").querySelector("[checked]")).checked = true;
}

/**
 * As `launch`, in one packet, so that no line can come between them.
 * @param {Console} app
 * @param {[address: string, ...args: (string | number)[]][]} messages
 */
export function launchTogether(app, ...messages) {
  app.sendTogether(messages.map(([address, ...args]) => [line() + address, ...args]));
}

/**
 * The first argument of each command with this address that the server has waiting.
 * @param {Transport} transport
 * @param {string} address
 */
export const waitingFor = ({ waiting }, address) =>
  waiting.filter(({ command }) => command.includes(address)).map(({ command }) => command[command.indexOf(address) + 1]);

/**
 * @param {HTMLElement} pad
 * @param {boolean} isOn
 * @param {boolean} isWaiting
 */
export function showPad(pad, isOn, isWaiting) {
  light(pad, isOn);
  showWaiting(pad, isWaiting);
}

/**
 * @param {HTMLElement} pad
 * @param {boolean} isWaiting
 */
export function showWaiting(pad, isWaiting) {
  pad.classList.toggle("queued", isWaiting);
  set(pad, { ariaDescription: isWaiting ? "waiting" : null });
}
