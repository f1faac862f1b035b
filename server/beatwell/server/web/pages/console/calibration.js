/** The listener's latency: typed in, or measured from taps along to the server's clicks. */

import { ageSeconds, light, onStrike, show } from "../page.js";
import { byId, forbid, set, shortcut } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const IDLE = "Press Calibrate, then tap on each click that you hear.";

/** @type {(app: Console) => Panel} */
export function calibrationPanel(app) {
  const field = byId("latency");
  const isRunning = () => app.state().latency?.taps !== undefined;
  let outcome = "";
  let wasRunning = false;
  let shownMs = Number.NaN;

  const tap = (/** @type {Event} */ event) => isRunning() && app.client.tap(ageSeconds(event));
  onStrike(byId("tap"), tap);
  shortcut("t", tap);
  byId("calibrate").onclick = () => app.send(isRunning() ? "/calibrate/stop" : "/calibrate/start");
  byId("by-hand").onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    app.send("/latency", field.valueAsNumber);
  };
  field.onchange = () => field.form.requestSubmit();

  return {
    id: "timing",
    parts: ["latency"],
    draw({ latency: { ms, range, taps, taps_needed } }) {
      set(field, { min: String(range[0]), max: String(range[1]) });
      if (ms !== shownMs) field.value = shownMs = ms;
      light(byId("calibrate"), isRunning());
      forbid(byId("tap"), !isRunning() && IDLE);
      if (isRunning() && !wasRunning) {
        outcome = "";
        if (document.activeElement === byId("calibrate")) byId("tap").focus();
      }
      wasRunning = isRunning();
      show("calibration", wasRunning ? `Tap on each click that you hear: ${taps} of ${taps_needed}.` : outcome || IDLE);
    },
    hear(event) {
      if (event.type === "calibrated") outcome = `Set. The taps were within ±${Math.round(event.spreadMs)} ms.`;
      else if (event.type === "error" && event.text.startsWith("/calibrate")) outcome = `Not set. ${event.text}`;
      else return;
      app.redraw();
    },
  };
}
