/** A pad for each action, and for each sound. A sound's pad lights when it is heard, whoever played it. */

import { show, spoken } from "../page.js";
import { showWaiting, waitingFor } from "./launching.js";
import { byId, keyed, namedButton, onPress, set } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const MOST_PADS = 120;
const LIT = { offset: 0, color: "#15120c", boxShadow: "inset 0 0 0 60px var(--glow), 0 0 16px var(--glow)" };

/**
 * @param {Console} app
 * @param {string} address
 */
const padFor = (app, address) => (/** @type {string} */ name) => {
  const pad = namedButton("pad", name);
  onPress(pad, () => app.send(address, name));
  return pad;
};

/** @type {(app: Console) => Panel} */
export function actionsPanel(app) {
  const pads = keyed(byId("action-pads"), padFor(app, "/action"));
  return {
    id: "actions",
    parts: ["project", "transport"],
    isWanted: () => app.names("actions").length > 0,
    draw({ transport }) {
      const queued = waitingFor(transport, "/action");
      for (const [name, pad] of pads(app.names("actions"))) showWaiting(pad, queued.includes(name));
    },
  };
}

/** @type {(app: Console) => Panel} */
export function soundsPanel(app) {
  const showPads = keyed(byId("sound-pads"), padFor(app, "/play"));
  /** @type {Map<string, HTMLElement>} */
  let pads = new Map();

  function draw() {
    const wanted = spoken(byId("sound-search").value.trim().toLowerCase().replaceAll("_", " ").normalize());
    const names = app.names("sounds", () => wanted !== "").filter((name) => spoken(name).includes(wanted));
    pads = showPads(names.slice(0, MOST_PADS));
    const bad = new Set(app.state().files?.bad_sounds);
    for (const [name, pad] of pads) {
      const note = bad.has(name) ? "A file of this sound cannot be played." : null;
      set(pad, { className: note ? "pad damaged red" : "pad", title: note ?? spoken(name), ariaDescription: note });
    }
    const none = wanted ? "No sound has that in its name." : "This project has no sounds of its own.";
    const more = names.length > MOST_PADS ? `${names.length - MOST_PADS} more: type a name to find one.` : "";
    show("sounds-why", names.length ? more : none);
  }

  byId("sound-search").oninput = draw;
  return {
    id: "sounds",
    parts: ["project", "files"],
    draw,
    hear(event) {
      const pad = event.type === "sound" && pads.get(event.name);
      if (!pad || app.client.now() - event.heardAt > 1) return; // a tab that was hidden has many to catch up on
      for (const earlier of pad.getAnimations()) earlier.cancel();
      pad.animate([LIT, { ...LIT, offset: 0.3 }], 400);
    },
  };
}
