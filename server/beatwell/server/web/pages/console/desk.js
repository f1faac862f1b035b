/** The faders to play with: the main buses, and the project's parameters and beds. */

import { spoken } from "../page.js";
import { BED, Fader, Meter, VOLUME } from "./fader.js";
import { paramScale } from "./params.js";
import { byId, keyed } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const MAIN_BUSES = ["master", "music", "effects", "ambience"];
/** @type {Record<string, string>} */
const COLOURS = { "/volume": "amber", "/param": "violet", "/bed": "green" };

/** @type {(app: Console) => Panel} */
export function deskPanel(app) {
  const strips = keyed(byId("faders"), (key) => {
    const [address, name] = key.split(" ");
    const meter = address === "/volume" ? new Meter(`${name} level`) : undefined;
    const send = (/** @type {number} */ value) => app.send(address, name, value);
    const fader = new Fader({ name, label: spoken(name), className: COLOURS[address], meter, send });
    return { root: fader.root, address, name, fader, meter };
  });
  /** @type {Set<string>} A built-in fader that was in use stays, rather than vanish under a finger. */
  let shown = new Set();
  let digest = "";
  return {
    id: "desk",
    parts: ["project", "faders", "meters"],
    draw({ server, project, faders, meters }) {
      if (digest !== server.digest || app.showsBuiltIns()) [digest, shown] = [server.digest, new Set()];
      const isInUse = (/** @type {string} */ key, /** @type {boolean} */ isMoved) =>
        (isMoved ? shown.add(key) : shown).has(key);
      const params = app
        .names("params", (name) => isInUse(`/param ${name}`, faders.params[name]?.target !== project.params[name].initial))
        .filter((name) => name in faders.params);
      const beds = app.names("beds", (name) => isInUse(`/bed ${name}`, faders.beds[name] > 0));
      const keys = [
        ...MAIN_BUSES.map((name) => `/volume ${name}`),
        ...params.map((name) => `/param ${name}`),
        ...beds.map((name) => `/bed ${name}`),
      ];
      for (const { address, name, fader, meter } of strips(keys).values()) {
        meter?.show(meters.buses[name]);
        if (address === "/param") {
          fader.show(paramScale(project.params[name]), faders.params[name].target, { heard: faders.params[name].value });
        } else {
          const kind = address === "/bed" ? "beds" : "volumes";
          fader.show(kind === "beds" ? BED : VOLUME, faders[kind][name] ?? 0, { heard: faders.fading[kind][name] });
        }
      }
    },
  };
}
