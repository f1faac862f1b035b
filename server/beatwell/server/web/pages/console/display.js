/** The song, the beat lights, the spectrum, the meters and the server's health. */

import { State } from "../client/beatwell.js";
import { byId, freshContext, show, spoken } from "../page.js";

const SPECTRUM_DB = [-84, -12];
const METER_DB = [-60, 0];
const FALL_DB = 3; // at each refresh
const SEGMENT_PIXELS = 4;
const MARKS_HZ = { 100: "100", 1000: "1k", 10000: "10k" };
const MARK_PIXELS = 12;

const share = (db, [floor, top]) => Math.min(1, Math.max(0, (db - floor) / (top - floor)));
const falling = (fresh, shown = []) => fresh.map((db, index) => Math.max(db, (shown[index] ?? db) - FALL_DB));

let bandsDb;
let peakDb;

export async function refreshLevels() {
  const levels = await fetch("/web/levels", { cache: "no-store" })
    .then((response) => response.json())
    .catch(() => null); // the link light already says that the server has gone
  if (!levels) return;
  bandsDb = falling(levels.bands_db, bandsDb);
  peakDb = falling(levels.peak_db, peakDb);
  drawSpectrum(levels.span_hz);
  document.querySelectorAll(".meter").forEach((meter, channel) => {
    meter.style.setProperty("--rms", `${100 * share(levels.rms_db[channel], METER_DB)}%`);
    meter.style.setProperty("--peak", `${100 * share(peakDb[channel], METER_DB)}%`);
    meter.setAttribute("aria-valuenow", levels.peak_db[channel]);
  });
}

function drawSpectrum([lowestHz, highestHz]) {
  const { context, width, height } = freshContext(byId("spectrum"));
  const floor = height - MARK_PIXELS;
  const pitch = width / bandsDb.length;
  const barWidth = pitch > 4 ? pitch - 2 : pitch;
  const glow = context.createLinearGradient(0, floor, 0, 0);
  glow.addColorStop(0, "#e8651c");
  glow.addColorStop(0.55, "#ffb03a");
  glow.addColorStop(1, "#fff2c9");
  bandsDb.forEach((db, band) => {
    const tall = SEGMENT_PIXELS * Math.round((share(db, SPECTRUM_DB) * floor) / SEGMENT_PIXELS);
    context.fillStyle = "#ffb03a12";
    context.fillRect(band * pitch, 0, barWidth, floor);
    context.fillStyle = glow;
    context.fillRect(band * pitch, floor - tall, barWidth, tall);
  });
  for (let y = floor - SEGMENT_PIXELS; y >= 0; y -= SEGMENT_PIXELS) context.clearRect(0, y, width, 1);
  Object.assign(context, { fillStyle: "#a3a6ad", font: "9px monospace", textAlign: "center" });
  for (const [hz, label] of Object.entries(MARKS_HZ)) {
    context.fillText(label, (width * Math.log(hz / lowestHz)) / Math.log(highestHz / lowestHz), height - 1);
  }
}

export function displayPanel(client) {
  const lights = [...byId("beat-lights").children];
  const gauge = (id, text, isAlarming) => {
    show(id, text);
    byId(id).classList.toggle("alarm", isAlarming);
  };
  return {
    status(status) {
      const isStopped = client.position().state === State.STOPPED;
      show("track", isStopped ? "Stopped" : spoken(status.track ?? ""));
      show("terrain", isStopped ? "" : spoken(status.terrain ?? ""));
      gauge("load", `${Math.round(100 * status.dsp_load)}%`, status.dsp_load > 0.8);
      gauge("xruns", status.xruns, status.xruns > 0);
      gauge("late", status.late, status.late > 0);
      gauge("output", status.output_ok ? status.output : "lost", !status.output_ok);
      show("voices", status.voices);
    },
    draw() {
      const { beat, bpm, state } = client.position();
      const isStopped = state === State.STOPPED;
      const bar = Math.floor(beat / 4);
      const inBar = Math.floor(beat) - 4 * bar;
      show("position", isStopped ? "–.–" : `${bar < 0 ? bar : bar + 1}.${inBar + 1}`);
      show("bpm", isStopped ? "–" : Math.round(bpm));
      lights.forEach((lamp, index) => lamp.classList.toggle("lit", !isStopped && index === inBar));
    },
  };
}
