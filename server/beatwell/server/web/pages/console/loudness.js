/** The output's loudness and true peak, and how far the limiter turns it down. */

import { byId, showRows } from "./widgets.js";

/** @import { Loudness, Panel } from "./state.js" */
/** @import { Row } from "./widgets.js" */

/** A limiter acts for a moment, which would be too short to read. */
const HOLD_MS = 1000;

/** @type {(value: number | undefined, unit: string) => string} */
const figure = (value, unit) => (value === undefined ? "–" : `${value.toFixed(1)} ${unit}`);

/** @type {(label: string, db: number) => Row} */
const limiting = (label, db) => [label, figure(db ? -db : 0, "dB"), db ? "alarm" : ""];

let held = { db: 0, until: 0 };

/**
 * For the display.
 * @type {(loudness: Loudness) => Row[]}
 */
export function loudnessGauges({ short_term_lufs, limiting_db = 0 }) {
  const now = performance.now();
  if (limiting_db >= held.db || now > held.until) held = { db: limiting_db, until: now + HOLD_MS };
  return [["LUFS", short_term_lufs?.toFixed(0) ?? "–"], limiting("Limit", held.db)];
}

/** @type {() => Panel} */
export const loudnessPanel = () => ({
  id: "loudness",
  parts: ["loudness"],
  draw: ({ loudness }) =>
    showRows(byId("figures"), [
      ["Momentary", figure(loudness.momentary_lufs, "LUFS")],
      ["Short term", figure(loudness.short_term_lufs, "LUFS")],
      ["Integrated", figure(loudness.lufs, "LUFS")],
      ["True peak", figure(loudness.true_peak_db, "dBTP"), (loudness.true_peak_db ?? 0) > 0 ? "alarm" : ""],
      limiting("Limiter", loudness.limited_db ?? 0),
    ]),
});
