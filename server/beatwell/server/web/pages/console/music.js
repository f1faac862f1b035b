/** The transport, and the pads that launch tracks and zones. */

import { State } from "../client/beatwell.js";
import { byId, element, isLit, light, onKeys, playableTracks, spoken } from "../page.js";

export function musicPanel(client, commands) {
  let track = 1;
  const state = () => client.position().state;
  const play = () => (state() === State.PAUSED ? commands.resume() : commands.start(track));
  const pause = () => (state() === State.PAUSED ? commands.resume() : commands.pause());
  const toggleFever = () => {
    light(byId("fever"), !isLit(byId("fever")));
    commands.setFever(isLit(byId("fever")));
  };
  const pads = (id) => [...byId(id).children];
  const unqueue = (id, name) => {
    for (const pad of pads(id)) if (name === undefined || pad.value === name) pad.classList.remove("queued");
  };

  function launchPad(name, launch) {
    const pad = element("button", { className: "pad", value: name }, spoken(name));
    pad.onclick = () => {
      const waits = isLit(byId("on-bar")) && state() === State.PLAYING;
      unqueue(pad.parentElement.id);
      pad.classList.toggle("queued", waits && !(pad.parentElement.id === "terrains" && isLit(pad)));
      launch(waits ? commands.nextBar() : commands);
    };
    return pad;
  }

  byId("play").onclick = play;
  byId("pause").onclick = pause;
  byId("stop").onclick = () => commands.stop();
  byId("fever").onclick = toggleFever;
  byId("on-bar").onclick = () => light(byId("on-bar"), !isLit(byId("on-bar")));
  onKeys({
    p: () => (state() === State.PLAYING ? pause() : play()),
    s: () => commands.stop(),
    f: toggleFever,
    ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => pads("tracks")[digit - 1]?.click()])),
  });

  let run;
  return {
    async load() {
      const tracks = await playableTracks(client);
      const terrains = (await client.names("terrains")).keys();
      byId("tracks").replaceChildren(...tracks.map((name) => launchPad(name, (to) => to.start(name))));
      byId("terrains").replaceChildren(
        ...Array.from(terrains, (name) => launchPad(name, (to) => to.setTerrain(name))),
      );
    },
    status(status, { isStale }) {
      const playing = state() === State.STOPPED ? "" : (status.track ?? "");
      track = playing || track;
      for (const pad of pads("tracks")) light(pad, pad.value === playing.replace(/^daily-\d.*/, "daily"));
      for (const pad of pads("terrains")) light(pad, pad.value === status.terrain);
      if (!isStale) light(byId("fever"), status.fever);
    },
    hear(event) {
      if (event.type === "terrain") unqueue("terrains", event.name);
      if (event.type === "transport" && event.run !== run) {
        run = event.run; // a new run drops whatever was waiting
        unqueue("tracks");
        unqueue("terrains");
      }
    },
    draw() {
      light(byId("play"), state() === State.PLAYING);
      light(byId("pause"), state() === State.PAUSED);
    },
  };
}
