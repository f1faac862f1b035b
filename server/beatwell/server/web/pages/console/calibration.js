/** Tap along to the clicks, and the server learns how late its sound reaches the ear. */

import { ageSeconds, byId, isLit, light, onKeys, onStrike, show } from "../page.js";

export function calibrationPanel(client, commands) {
  let taps = 0;

  function setRunning(isRunning, news) {
    taps = 0;
    light(byId("calibrate"), isRunning);
    byId("tap").disabled = !isRunning;
    show("calibration", news);
  }

  function tap(event) {
    if (!isLit(byId("calibrate"))) return;
    client.tap(ageSeconds(event));
    show("calibration", `Tap ${++taps}. Keep going.`);
  }

  onStrike(byId("tap"), tap);
  onKeys({ t: tap });
  byId("calibrate").onclick = () => {
    if (isLit(byId("calibrate"))) {
      commands.stopCalibration();
      setRunning(false, "Stopped.");
    } else {
      commands.startCalibration();
      setRunning(true, "Tap on each click that you hear.");
      byId("tap").focus();
    }
  };

  return {
    status: (status) => show("latency", `${Math.round(status.latency_ms)} ms`),
    hear(event) {
      if (!isLit(byId("calibrate"))) return;
      if (event.type === "calibrated") setRunning(false, `Set. Taps were ±${Math.round(event.spreadMs)} ms.`);
      if (event.type === "error" && event.text.startsWith("/calibrate")) setRunning(false, "Not set: see Messages.");
      if (event.type === "disconnected") setRunning(false, "Stopped.");
    },
  };
}
