/** What is heard now, and why the rest is not. The server says both. */

import { spoken } from "../page.js";
import { named, whyText } from "./hearing.js";
import { byId, decibels, showRows } from "./widgets.js";

/** @import { Panel, Playing, State } from "./state.js" */
/** @import { Row } from "./widgets.js" */

const ago = (/** @type {number} */ seconds) => (seconds < 60 ? `${seconds} s ago` : `${Math.floor(seconds / 60)} min ago`);

/** @type {(playing: Playing) => Row} */
function rowOf(playing) {
  const { kind, bus, gain, unheard } = playing;
  const level = unheard ? [whyText(unheard)] : [bus && spoken(bus), typeof gain === "number" && decibels(gain)];
  return [named(playing), [kind !== "sound" && kind, ...level].filter(Boolean).join(", ")];
}

/** @type {(count: number) => Row[]} */
const older = (count) => (count ? [[`and ${count} older`, ""]] : []);

/**
 * The switches of the mixer that will keep the next sound from being heard too.
 * @type {(state: State) => Row[]}
 */
function switches({ mix, faders }) {
  const turnedDown = Object.keys(faders.volumes).filter((name) => !faders.volumes[name]);
  const lists = { Muted: mix.muted, Paused: mix.paused, Soloed: mix.soloed, "Volume at 0": turnedDown };
  return Object.entries(lists).flatMap(([state, names]) => (names.length ? [[state, names.map(spoken).join(", ")]] : []));
}

/** @type {() => Panel} */
export const profilerPanel = () => ({
  id: "profiler",
  parts: ["sounds", "faders", "mix"],
  draw(state) {
    const { heard, more_heard, unheard, more_unheard, left_out } = state.sounds;
    showRows(byId("sounding"), [...heard.map(rowOf), ...older(more_heard)]);
    /** @type {Row[]} */
    const past = left_out.map((each) => [named(each), `${each.reason}, ${ago(each.seconds_ago)}`, "past"]);
    showRows(byId("left-out"), [...unheard.map(rowOf), ...older(more_unheard), ...switches(state), ...past]);
  },
});
