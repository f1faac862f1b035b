/** The song's position, the spectrum, the output's meters and the server's health. */

import { State as Playing } from "../client/beatwell.js";
import { element, freshContext, show, spoken } from "../page.js";
import { Meter, percent } from "./fader.js";
import { barAt, positionText } from "./form.js";
import { loudnessGauges } from "./loudness.js";
import { byId, keyed, shareOf, showRows } from "./widgets.js";

/** @import { Console, Health, Panel } from "./state.js" */

/** @type {[number, number]} */
const SPECTRUM_DB = [-84, -12];
const FALL_DB = 3; // at each reading
const SEGMENT_PIXELS = 4;
const MARKS_HZ = { 100: "100", 1000: "1k", 10000: "10k" };
const MARK_PIXELS = 14;
const MOST_LIGHTS = 16;

/**
 * @param {number[]} bandsDb
 * @param {[number, number]} spanHz
 */
function drawSpectrum(bandsDb, [lowestHz, highestHz]) {
  const { context, width, height } = freshContext(byId("spectrum"));
  const floor = height - MARK_PIXELS;
  const pitch = width / bandsDb.length;
  const barWidth = pitch > 4 ? Math.round(pitch - 2) : Math.ceil(pitch);
  const glow = context.createLinearGradient(0, floor, 0, 0);
  glow.addColorStop(0, "#e8651c");
  glow.addColorStop(0.55, "#ffb03a");
  glow.addColorStop(1, "#fff2c9");
  const [unlit, lit] = [new Path2D(), new Path2D()];
  bandsDb.forEach((db, band) => {
    const tall = SEGMENT_PIXELS * Math.round((shareOf(db, SPECTRUM_DB) * floor) / SEGMENT_PIXELS);
    unlit.rect(Math.round(band * pitch), 0, barWidth, floor);
    lit.rect(Math.round(band * pitch), floor - tall, barWidth, tall);
  });
  context.fillStyle = "#ffb03a12";
  context.fill(unlit);
  context.fillStyle = glow;
  context.fill(lit);
  for (let y = floor - SEGMENT_PIXELS; y >= 0; y -= SEGMENT_PIXELS) context.clearRect(0, y, width, 1);
  Object.assign(context, { fillStyle: "#a3a6ad", font: "12px monospace", textAlign: "center" });
  for (const [hz, label] of Object.entries(MARKS_HZ)) {
    const x = (width * Math.log(Number(hz) / lowestHz)) / Math.log(highestHz / lowestHz);
    context.fillText(label, Math.min(x, width - context.measureText(label).width / 2), height - 1);
  }
}

/** @type {(health: Health) => [string, string, string][]} */
const gauges = ({ dsp_load, voices, xruns, late, output, output_ok }) => [
  ["Load", percent(dsp_load), dsp_load > 0.8 ? "alarm" : ""],
  ["Voices", String(voices), ""],
  ["Xruns", String(xruns), xruns ? "alarm" : ""],
  ["Late", String(late), late ? "alarm" : ""],
  ["Output", output_ok ? output : "lost", output_ok ? "" : "alarm"],
];

/** @type {(app: Console) => Panel} */
export function displayPanel({ client, beat: heardBeat }) {
  const meters = [new Meter("Left level"), new Meter("Right level")];
  byId("output-meters").append(...meters.map(({ root }) => root));
  const lights = keyed(byId("beat-lights"), () => /** @type {HTMLElement} */ (element("i")));
  /** @type {number[]} */
  let bandsDb = [];
  return {
    parts: ["transport", "song", "packs", "levels", "health", "loudness"],
    draw({ transport, packs, levels, health, loudness }) {
      show("track", spoken(transport.title ?? (transport.state === "stopped" ? "Stopped" : "Loops")));
      const place = transport.track && (transport.section ?? packs.runner?.terrain);
      const goingTo = transport.destination !== transport.track && `→ ${transport.destination}`;
      show("place", transport.preparing ? "preparing" : spoken(goingTo || place || ""));
      const isSilent = Math.max(...levels.peak_db) < SPECTRUM_DB[0];
      bandsDb = levels.bands_db.map((db, band) => (isSilent ? db : Math.max(db, (bandsDb[band] ?? db) - FALL_DB)));
      drawSpectrum(bandsDb, levels.span_hz);
      for (const [side, meter] of meters.entries()) meter.show(levels.peak_db[side]);
      showRows(byId("gauges"), [...loudnessGauges(loudness), ...gauges(health)]);
    },
    animate({ song }) {
      const [beat, { bpm, state }] = [heardBeat(), client.position()];
      const isKnown = client.connected && state !== Playing.STOPPED;
      const { upper, count } = barAt(song, beat);
      show("position", isKnown ? positionText(song, beat) : "–.–");
      show("bpm", isKnown ? Math.round(bpm) : "–");
      const length = Math.min(upper, MOST_LIGHTS);
      for (const [key, lamp] of lights(Array.from({ length }, (_, index) => String(index)))) {
        lamp.classList.toggle("lit", isKnown && Number(key) === Math.floor((count * length) / upper));
      }
    },
  };
}

/** @type {() => Panel} */
export const serverPanel = () => ({
  id: "server",
  parts: ["server", "health"],
  draw: ({ server, health }) =>
    showRows(byId("facts"), [
      ["Version", server.version],
      ["Address", location.host],
      ["Device", health.device ?? "none"],
      ["Sample rate", `${server.sample_rate} Hz`],
      ["Device latency", `${Math.round(health.output_latency_ms)} ms`],
      ...gauges(health),
      ["Renderer restarts", String(health.restarts), health.restarts ? "alarm" : ""],
    ]),
});
