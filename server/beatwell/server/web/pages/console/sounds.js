/** A pad for each action, and for each sound. A sound's pad lights when it is heard, whoever played it. */

import { show, spoken } from "../page.js";
import { found, MOST_PADS, moreText } from "./finder.js";
import { showWaiting, waitingFor } from "./launching.js";
import { chooseSound, chosenAmong } from "./tree.js";
import { byId, flash, keyed, namedButton, onPress, set } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

/** @param {(name: string) => void} press */
const padFor = (press) => (/** @type {string} */ name) => {
  const pad = namedButton("pad", name);
  onPress(pad, () => press(name));
  return pad;
};

/** @type {(app: Console) => Panel} */
export function actionsPanel(app) {
  const pads = keyed(byId("action-pads"), padFor((name) => app.send("/action", name)));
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
  /** Beside the tree, a pad only chooses its sound, so that one can watch the game play it. */
  const onlyChooses = () => byId("view").contains(byId("sound-tree"));
  const showPads = keyed(
    byId("sound-pads"),
    padFor((name) => {
      if (!onlyChooses()) app.send("/play", name);
      else byId("sound-tree").scrollIntoView({ block: "nearest" });
      chooseSound(app, name);
    }),
  );
  /** @type {Map<string, HTMLElement>} */
  let pads = new Map();

  function draw() {
    const { project, files } = app.state();
    const isSearching = byId("sound-search").value.trim() !== "";
    const chosen = chosenAmong(app, app.names("sounds", () => true));
    const names = found(byId("sound-search"), app.names("sounds", () => isSearching));
    const containers = new Set(project.containers);
    const first = names.filter((name) => containers.has(name));
    pads = showPads([...new Set([...first.slice(0, MOST_PADS), ...names.slice(0, MOST_PADS)])].slice(0, MOST_PADS));
    const bad = new Set(files?.bad_sounds);
    for (const [name, pad] of pads) {
      const note = bad.has(name) ? "A file of this sound cannot be played." : null;
      const className = note ? "pad damaged red" : containers.has(name) ? "pad blue" : "pad";
      const ariaCurrent = onlyChooses() && name === chosen ? "true" : null;
      set(pad, { className, ariaCurrent, title: note ?? spoken(name), ariaDescription: note });
    }
    const none = isSearching ? "No sound has that in its name." : "This project has no sounds of its own.";
    show("sounds-why", names.length ? moreText(names) : none);
  }

  byId("sound-search").oninput = draw;
  return {
    id: "sounds",
    parts: ["project", "files"],
    draw,
    hear(event) {
      const pad = event.type === "sound" && pads.get(event.name);
      if (pad) flash(pad, app.client.now() - event.heardAt);
    },
  };
}
