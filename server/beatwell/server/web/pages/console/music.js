/** The transport, the pads that launch tracks and zones, and the list of what waits. */

import { light, show, spoken } from "../page.js";
import { found, MOST_PADS, moreText } from "./finder.js";
import { positionText } from "./form.js";
import { launch, launchTrack, offerRules, STOPPED, showPad, waitingFor } from "./launching.js";
import { byId, forbid, keyed, namedButton, set, short, shortcut, showRows } from "./widgets.js";

/** @import { Console, Panel, State, Transport } from "./state.js" */

/** With more tracks than this, a field finds them. */
const FEW_TRACKS = 24;
const NO_TRACKS = "This project has no tracks of its own. Built-ins shows the others.";

/** @param {string | number | undefined} track Each day's daily track has a name of its own. */
const padName = (track) => String(track ?? "").replace(/^daily-\d+-\d+-\d+$/, "daily");

/** @param {Transport} transport */
const waitingTracks = (transport) => [...waitingFor(transport, "/beat/start"), ...waitingFor(transport, "/music")].map(padName);

/** @param {State} state */
function transitionText({ transport, song }) {
  const { track, destination = "", next_track, fading_out, waiting } = transport;
  const beat = waiting.find(({ command }) => command[0] === "/music" && command[1] === destination)?.beat;
  return [
    fading_out.length ? `Fading out: ${fading_out.map(spoken).join(", ")}.` : "",
    destination && destination !== track ? `Going to ${spoken(destination)}${beat === undefined ? "" : ` at ${positionText(song, beat)}`}.` : "",
    next_track && destination === track ? `Next: ${spoken(next_track)}.` : "",
  ].join(" ").trim();
}

/** @param {Console} app */
function trackNames(app) {
  const { transport, packs } = app.state();
  const inUse = [padName(transport.track), ...waitingTracks(transport)];
  const hasDaily = packs.runner && (app.showsBuiltIns() || inUse.includes("daily"));
  return [...app.names("tracks", (name) => inUse.includes(name)), ...(hasDaily ? ["daily"] : [])];
}

/** @type {(app: Console) => Panel} */
export function transportPanel(app) {
  /** A track that waits for its audio to be made is paused in the server, but not by anyone. */
  function is(/** @type {string} */ wanted) {
    const { state, starts_when_ready } = app.state().transport;
    return wanted === (starts_when_ready ? "playing" : state);
  }
  function trackToPlay() {
    const { transport, packs } = app.state();
    const last = transport.last_track ?? "";
    return app.names("tracks", () => true).includes(last) || (packs.runner && padName(last) === "daily") ? last : trackNames(app)[0];
  }
  byId("start").onclick = () => {
    if (is("paused")) app.send("/beat/resume");
    else if (is("stopped")) app.send("/beat/start", trackToPlay());
  };
  byId("pause").onclick = () => app.send(is("paused") ? "/beat/resume" : "/beat/pause");
  byId("stop").onclick = () => app.send("/beat/stop");
  byId("panic").onclick = () => app.send("/panic");
  shortcut("p", () => byId(is("playing") ? "pause" : "start").click());
  shortcut("s", () => byId("stop").click());
  return {
    parts: ["transport", "project"],
    draw({ transport }) {
      showPad(byId("start"), transport.state === "playing", transport.starts_when_ready);
      light(byId("pause"), is("paused"));
      forbid(byId("start"), is("stopped") && !trackToPlay() && NO_TRACKS);
      for (const id of ["pause", "stop"]) forbid(byId(id), is("stopped") && "No music is playing.");
    },
  };
}

/** @type {(app: Console) => Panel} */
export function musicPanel(app) {
  const tracks = keyed(byId("tracks"), (name) => namedButton("pad", name, () => launchTrack(app, name)));
  const search = byId("track-search");
  search.oninput = app.redraw;
  const terrains = keyed(byId("terrains"), (name) => namedButton("pad", name, () => launch(app, "/terrain", name)));
  const toggleFever = () => {
    const { transport, packs } = app.state();
    if (transport.track && packs.runner) app.send("/fever", Number(!packs.runner.fever));
  };
  byId("fever").onclick = toggleFever;
  shortcut("f", toggleFever);
  for (const digit of "123456789") {
    shortcut(digit, () => {
      const name = found(search, trackNames(app))[Number(digit) - 1];
      if (name) launchTrack(app, name);
    });
  }
  return {
    id: "music",
    parts: ["transport", "song", "project", "packs"],
    draw(state) {
      const { transport, project } = state;
      const { runner, cave } = state.packs;
      offerRules(project.has_transitions);
      show("transition", transitionText(state));
      const all = trackNames(app);
      set(search, { hidden: all.length <= FEW_TRACKS && !search.value });
      const names = found(search, all);
      const [playing, queued] = [padName(transport.track), waitingTracks(transport)];
      const first = names.slice(0, MOST_PADS);
      const inUse = [playing, ...queued].filter((name) => names.includes(name) && !first.includes(name));
      for (const [name, pad] of tracks([...inUse, ...first])) showPad(pad, name === playing, queued.includes(name));
      show("tracks-why", names.length ? moreText(names) : all.length ? "No track has that in its name." : NO_TRACKS);

      byId("runner-game").hidden = !(project.own.tracks.length + project.built_in.tracks.length);
      byId("cave-game").hidden = !cave;
      byId("runner").hidden = !(runner && (runner.used || app.showsBuiltIns()));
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
