/** The speed, tap tempo, the metronome and Ableton Link. */

import { ageSeconds, light, onStrike, show } from "../page.js";
import { Fader, octaveScale, percent } from "./fader.js";
import { STOPPED } from "./launching.js";
import { byId, forbid, shortcut } from "./widgets.js";

/** @import { Console, Live, Panel } from "./state.js" */

const SPEED = octaveScale([0.25, 4], 1, percent);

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
      const why = !transport.track && STOPPED;
      speed.show(SPEED, transport.speed, { forbidden: why });
      show("tempo-why", why ? "Speed needs a track. Four taps set the next one's tempo." : "Four taps set the tempo.");
      light(byId("metronome"), live.metronome);
      light(byId("hold"), live.hold);
      light(byId("ableton-link"), live.link);
      forbid(byId("ableton-link"), live.link_missing);
      show("peers", peersText(live));
    },
  };
}
