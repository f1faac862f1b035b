/** Each snapshot with its amount. Its pad puts it on or takes it off. */

import { element, isLit, light, show, spoken } from "../page.js";
import { Fader, linearScale, percent } from "./fader.js";
import { byId, forbid, keyed, namedButton, set } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const AMOUNT = linearScale([0, 1], 0, percent);

/** @type {(app: Console) => Panel} */
export function snapshotsPanel(app) {
  const rows = keyed(byId("snapshot-rows"), (name) => {
    const pad = namedButton("pad", name, () => app.send("/snapshot", name, Number(!isLit(pad))));
    const send = (/** @type {number} */ amount) => app.send("/snapshot", name, amount, 0.02);
    const fader = new Fader({ name: `snapshot ${name}`, label: `${spoken(name)} amount`, caption: "", send });
    const note = element("small");
    return { root: /** @type {HTMLElement} */ (element("div", {}, pad, fader.root, note)), pad, fader, note };
  });
  return {
    id: "snapshots",
    parts: ["routing", "mix"],
    draw({ routing: { snapshots }, mix }) {
      const shown = [...rows(snapshots.map(({ name }) => name)).values()];
      snapshots.forEach(({ name, follows }, index) => {
        const { pad, fader, note } = shown[index];
        const { target = 0, amount = 0 } = mix.snapshots[name] ?? {};
        const why = follows ? `It follows the parameter ${spoken(follows)}.` : false;
        light(pad, target > 0);
        forbid(pad, why);
        fader.show(AMOUNT, target, { heard: amount, forbidden: why });
        set(note, { textContent: why || "" });
      });
      show("snapshots-why", snapshots.length ? "" : "This project has no snapshots.");
    },
  };
}
