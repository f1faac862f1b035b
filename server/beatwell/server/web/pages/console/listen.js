/** The key that plays the server's output here, and the line that says how late it runs. */

import { light, show } from "../page.js";
import { Listening } from "./listening.js";
import { toast } from "./notices.js";
import { byId, set } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const READING_MS = 1000;

/** @param {Listening} listening */
function delayText({ isBlocked, lateSeconds }) {
  if (isBlocked) return "Listening, but the browser is not playing sound. Press Listen here twice to try again.";
  if (lateSeconds === undefined) return "This sound runs late. None has come from the server yet.";
  return `This sound runs about ${lateSeconds.toFixed(1)} s late: do not tap to it.`;
}

/** @type {(app: Console) => Panel} */
export function listenPanel(app) {
  /** @type {Listening | undefined} */
  let listening;
  let reading = 0;
  const showDelay = () => show("listening", listening ? delayText(listening) : "");

  /** @param {boolean} isOn */
  function listen(isOn) {
    listening?.close();
    listening = undefined;
    clearInterval(reading);
    try {
      if (isOn) listening = new Listening(app.state().server.sample_rate);
    } catch (error) {
      toast(`This browser cannot play the server's output: ${/** @type {Error} */ (error).message}`, "red");
    }
    if (listening) reading = setInterval(showDelay, READING_MS);
    light(byId("listen"), listening);
    show("listening", listening ? "This sound runs late." : "");
  }

  byId("listen").onclick = () => listen(!listening);
  return {
    parts: ["server"],
    draw({ server }) {
      set(byId("listen"), { disabled: false });
      if (listening && listening.sampleRate !== server.sample_rate) listen(true);
    },
  };
}
