/** The listener's latency: typed in, or measured from taps along to the server's clicks. */

import { ageSeconds, light, onStrike, show } from "../page.js";
import { whyText } from "./hearing.js";
import { byId, forbid, set, shortcut } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const IDLE = "Press Calibrate, then tap on each click that you hear.";
const NOT_KEPT = "There is no sound device, and a latency belongs to one. So this figure lasts only until the server stops.";

/**
 * @param {{latencyMs: number, spreadMs: number}} result
 * @param {[number, number]} range
 */
function resultText({ latencyMs, spreadMs }, [least, most]) {
  if (least < latencyMs && latencyMs < most) return `Set. The taps were within ±${Math.round(spreadMs)} ms.`;
  const [limit, side] = latencyMs <= least ? [least, "earlier"] : [most, "later"];
  return `The taps came ${side} than a latency can be, so it stands at the limit of ${limit} ms. Calibrate again, and tap as you hear each click.`;
}

/** @type {(app: Console) => Panel} */
export function calibrationPanel(app) {
  const field = byId("latency");
  const isRunning = () => app.state().latency?.taps !== undefined;
  let outcome = "";
  let wasRunning = false;
  /** @type {[number, number]} */
  let range = [-Infinity, Infinity];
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
    draw({ latency: { ms, range: limits, taps, taps_needed, is_kept, clicks_unheard } }) {
      const silence = clicks_unheard && `The clicks cannot be heard: ${whyText(clicks_unheard)}. Put that right in the Mixer view.`;
      show("latency-kept", is_kept ? "" : NOT_KEPT);
      forbid(byId("calibrate"), !isRunning() && silence);
      range = limits;
      set(field, { min: String(range[0]), max: String(range[1]) });
      if (ms !== shownMs) field.value = shownMs = ms;
      light(byId("calibrate"), isRunning());
      forbid(byId("tap"), !isRunning() && IDLE);
      if (isRunning() && !wasRunning) {
        outcome = "";
        if (document.activeElement === byId("calibrate")) byId("tap").focus();
      }
      wasRunning = isRunning();
      const step = wasRunning ? `Tap on each click that you hear: ${taps} of ${taps_needed}.` : outcome || IDLE;
      show("calibration", silence ?? step);
    },
    hear(event) {
      if (event.type === "calibrated") outcome = resultText(event, range);
      else if (event.type === "error" && event.text.startsWith("/calibrate")) outcome = `Not set. ${event.text}`;
      else return;
      app.redraw();
    },
  };
}
