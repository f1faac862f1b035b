/** The transport, the pads that launch tracks and zones, and the list of what waits. */

import { light, show } from "../page.js";
import { positionText } from "./form.js";
import { launch, STOPPED, showPad, waitingFor } from "./launching.js";
import { byId, forbid, keyed, namedButton, short, shortcut, showRows } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

const NO_TRACKS = "This project has no tracks of its own. Built-ins shows the others.";

/** @param {string | number | undefined} track Each day's daily track has a name of its own. */
const padName = (track) => String(track ?? "").replace(/^daily-\d+-\d+-\d+$/, "daily");

/** @param {Console} app */
function trackNames(app) {
  const { transport, packs } = app.state();
  const inUse = [transport.track, ...waitingFor(transport, "/beat/start")].map(padName);
  const hasDaily = packs.runner && (app.showsBuiltIns() || inUse.includes("daily"));
  return [...app.names("tracks", (name) => inUse.includes(name)), ...(hasDaily ? ["daily"] : [])];
}

/** @type {(app: Console) => Panel} */
export function transportPanel(app) {
  let lastTrack = "";
  const is = (/** @type {string} */ state) => app.state().transport.state === state;
  const trackToPlay = () => (lastTrack in app.state().project.titles ? lastTrack : trackNames(app)[0]);
  byId("start").onclick = () =>
    is("paused") ? app.send("/beat/resume") : app.send("/beat/start", app.state().transport.track ?? trackToPlay());
  byId("pause").onclick = () => app.send(is("paused") ? "/beat/resume" : "/beat/pause");
  byId("stop").onclick = () => app.send("/beat/stop");
  byId("panic").onclick = () => app.send("/panic");
  shortcut("p", () => byId(is("playing") ? "pause" : "start").click());
  shortcut("s", () => byId("stop").click());
  return {
    parts: ["transport", "project"],
    draw({ transport }) {
      lastTrack = transport.track ?? lastTrack;
      light(byId("start"), is("playing"));
      light(byId("pause"), is("paused"));
      forbid(byId("start"), is("stopped") && !trackToPlay() && NO_TRACKS);
      for (const id of ["pause", "stop"]) forbid(byId(id), is("stopped") && "No music is playing.");
    },
  };
}

/** @type {(app: Console) => Panel} */
export function musicPanel(app) {
  const launchPad = (/** @type {string} */ address) => (/** @type {string} */ name) =>
    namedButton("pad", name, () => launch(app, address, name));
  const tracks = keyed(byId("tracks"), launchPad("/beat/start"));
  const terrains = keyed(byId("terrains"), launchPad("/terrain"));
  const toggleFever = () => {
    const { transport, packs } = app.state();
    if (transport.track && packs.runner) app.send("/fever", Number(!packs.runner.fever));
  };
  byId("fever").onclick = toggleFever;
  shortcut("f", toggleFever);
  for (const digit of "123456789") {
    shortcut(digit, () => {
      const name = trackNames(app)[Number(digit) - 1];
      if (name) launch(app, "/beat/start", name);
    });
  }
  return {
    id: "music",
    parts: ["transport", "project", "packs"],
    draw({ transport, project, packs: { runner } }) {
      const names = trackNames(app);
      const queued = waitingFor(transport, "/beat/start").map(padName);
      for (const [name, pad] of tracks(names)) showPad(pad, name === padName(transport.track), queued.includes(name));
      show("tracks-why", names.length ? "" : NO_TRACKS);

      byId("runner").hidden = !(runner && (runner.used || app.showsBuiltIns()));
      byId("runner").querySelector("a").hidden = !app.showsBuiltIns();
      if (!runner) return;
      const why = !transport.track && STOPPED;
      for (const [name, pad] of terrains([...project.own.terrains, ...project.built_in.terrains])) {
        showPad(pad, !why && name === runner.terrain, waitingFor(transport, "/terrain").includes(name));
        forbid(pad, why);
      }
      showPad(byId("fever"), !why && runner.fever, waitingFor(transport, "/fever").length > 0);
      forbid(byId("fever"), why);
      show("runner-why", why || "");
    },
  };
}

/** @type {() => Panel} */
export const waitingPanel = () => ({
  id: "queue",
  parts: ["transport", "song"],
  draw: ({ transport, song }) =>
    showRows(
      byId("waiting"),
      transport.waiting.map(({ beat, command }) => [
        command.map((word) => (typeof word === "number" ? short(word) : word)).join(" "),
        `at ${positionText(song, beat)}`,
      ]),
    ),
});
