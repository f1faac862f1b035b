/** The emitter that is chosen on the map: what it plays, where its cone points, and its own parameters. */

import { show } from "../page.js";
import { description, emittersOf, showHeading } from "./emitters.js";
import { Fader } from "./fader.js";
import { paramFaders, paramScale } from "./params.js";
import { byId, forbid, keyed, set } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

/** @type {string | undefined} */
let chosen;

export const chosenEmitter = () => chosen;

/** @type {(app: Console, id: string | undefined) => void} */
export function chooseEmitter(app, id) {
  chosen = id;
  app.redraw();
}

/** @param {Console} app */
export const removeChosen = (app) => chosen !== undefined && app.send("/emitter/remove", chosen);

/** @type {(app: Console) => Panel} */
export function emitterPanel(app) {
  const options = keyed(byId("choice"), (id) => /** @type {HTMLElement} */ (new Option(id || "Choose one", id)));
  const faders = paramFaders(byId("emitter-faders"), "own", (name, value) => chosen && app.send("/emitter/param", chosen, name, value));
  const turn = (/** @type {number} */ heading) =>
    chosen && app.send("/emitter/face", chosen, heading, app.state().emitter.details?.face[1] ?? 0);
  const facing = new Fader({ name: "facing", label: "emitter's heading", caption: "facing", className: "amber", send: turn });
  byId("emitter-faders").before(facing.root);
  byId("choice").onchange = () => chooseEmitter(app, byId("choice").value || undefined);
  byId("remove-emitter").onclick = () => removeChosen(app);
  return {
    id: "emitter",
    parts: ["project", "faders", "emitters", "emitter_details", "emitter"],
    of: { emitter: chosenEmitter },
    draw(state) {
      const { project, emitter } = state;
      const ids = Object.keys(state.emitters.places);
      if (chosen !== undefined && !ids.includes(chosen)) chosen = undefined;
      options(["", ...ids]);
      set(byId("choice"), { value: chosen ?? "" });
      forbid(byId("choice"), !ids.length && "No emitter has a place.");
      forbid(byId("remove-emitter"), chosen === undefined && "Choose an emitter first.");
      const hint = ids.length ? "Drag an emitter or the listener." : "No emitter has a place. Place a sound to try one.";
      show("chosen", chosen === undefined ? hint : description(emittersOf(state), chosen));

      const details = emitter.id === chosen ? emitter.details : undefined;
      set(facing.root, { hidden: !details?.cone });
      showHeading(facing, details?.face[0] ?? 0);
      const own = details?.params ?? {};
      const names = Object.keys(project.params).filter((name) => Object.hasOwn(own, name) || emitter.follows.includes(name));
      for (const [name, fader] of faders(details ? names : [])) {
        const value = own[name] ?? state.faders.params[name]?.target ?? 0;
        fader.show(paramScale(project.params[name]), value, { note: name in own ? "its own" : "global" });
      }
    },
  };
}
