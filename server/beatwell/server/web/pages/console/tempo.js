/** The speed, tap tempo, the metronome and Ableton Link. */

import { ageSeconds, light, onStrike, show } from "../page.js";
import { Fader, octaveScale, percent } from "./fader.js";
import { STOPPED } from "./launching.js";
import { byId, forbid, short, shortcut } from "./widgets.js";

/** @import { Console, Live, Panel, Transport } from "./state.js" */

/**
 * The range of speeds, and whether the track is at one end of it or is still being stretched.
 * @param {Transport} transport
 */
function speedText({ state, target_speed, speeds, written_bpm, preparing }) {
  if (state === "stopped") return "Speed needs a track.";
  const [slowest, fastest] = speeds;
  const range = `${percent(slowest)} to ${percent(fastest)}, or ${short(slowest * written_bpm)} to ${short(fastest * written_bpm)} bpm`;
  const end = { [slowest]: "slowest", [fastest]: "fastest" }[target_speed];
  const wait = preparing ? `Preparing the recording at ${percent(target_speed)}. ` : "";
  return `${wait}${end ? `This is the track's ${end}. It` : "This track"} plays at ${range}.`;
}

/** @type {(transport: Transport, live: Live) => string} */
function tempoText({ state, target_bpm }, { unreached_bpm }) {
  if (unreached_bpm) return `This track cannot reach the held ${short(unreached_bpm)} bpm. The next one goes back to it.`;
  if (target_bpm) return `The tempo is moving to ${short(target_bpm)} bpm.`;
  return state === "stopped" ? "Four taps set the next track's tempo." : "Four taps set the tempo.";
}

/** @param {Live} live */
function peersText({ link, link_peers, link_missing }) {
  if (!link) return link_missing ?? "Ableton Link is off.";
  return `Ableton Link: ${link_peers} ${link_peers === 1 ? "peer" : "peers"}.`;
}

/** @type {(app: Console) => Panel} */
export function tempoPanel(app) {
  const speed = new Fader({ name: "speed", label: "speed", send: (value) => app.send("/beat/speed", value) });
  byId("speed").append(speed.root);

  const tap = (/** @type {Event} */ event) => app.send("/beat/tap", ageSeconds(event));
  onStrike(byId("tap-tempo"), tap);
  shortcut("b", tap);
  byId("metronome").onclick = () => app.send("/metronome", Number(!app.state().live.metronome));
  byId("hold").onclick = () => app.send("/beat/hold", Number(!app.state().live.hold));
  byId("ableton-link").onclick = () => app.send("/link", Number(!app.state().live.link));

  return {
    id: "tempo",
    parts: ["transport", "live"],
    draw({ transport, live }) {
      const why = transport.state === "stopped" && STOPPED;
      speed.show(octaveScale(transport.speeds, 1, percent), transport.target_speed, { heard: transport.speed, forbidden: why });
      show("speed-why", speedText(transport));
      show("tempo-why", tempoText(transport, live));
      light(byId("metronome"), live.metronome);
      light(byId("hold"), live.hold);
      light(byId("ableton-link"), live.link);
      forbid(byId("ableton-link"), live.link_missing);
      show("peers", peersText(live));
    },
  };
}
