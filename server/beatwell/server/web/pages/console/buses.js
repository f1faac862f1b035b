/** The tree of buses, with the playing track's parts as its leaves. */

import { element, isLit, light, spoken } from "../page.js";
import { Fader, Meter, VOLUME } from "./fader.js";
import { inspect, inspected } from "./inspector.js";
import { byId, keyed, namedButton, set } from "./widgets.js";

/** @import { Bus, Console, Panel, State } from "./state.js" */
/** @typedef {Bus & {depth: number, isPart: boolean, isMuted: boolean}} Branch */

const DEEPEST_INDENT = 5;

/**
 * Each bus before those that join it. A part that was moved, muted or soloed shows even while it is not played.
 * @param {State} state
 */
function branches({ routing, song, faders, mix }) {
  const isBus = new Set(routing.buses.map(({ name }) => name));
  const moved = Object.keys(faders.volumes).filter((name) => faders.volumes[name] !== 1);
  const parts = [...new Set([...Object.keys(song.parts), ...moved, ...mix.muted, ...mix.soloed])]
    .filter((name) => !isBus.has(name))
    .map((name) => ({ name, to: song.parts[name] ?? "music", keys: {}, effects: [] }));
  /** @type {(parent: string, depth: number, isUnderMuted: boolean) => Branch[]} */
  const below = (parent, depth, isUnderMuted) =>
    [...routing.buses, ...parts]
      .filter(({ to }) => to === parent)
      .flatMap((bus) => {
        const isMuted = isUnderMuted || mix.muted.includes(bus.name);
        return [{ ...bus, depth, isPart: !isBus.has(bus.name), isMuted }, ...below(bus.name, depth + 1, isMuted)];
      });
  return below("output", 0, false);
}

/**
 * @param {Console} app
 * @param {string} name
 */
function busRow(app, name) {
  const label = spoken(name);
  const meter = new Meter(`${label} level`);
  const send = (/** @type {number} */ gain) => app.send("/volume", name, gain);
  const fader = new Fader({ name, label: `${label} volume`, caption: "", meter, send });
  const [mute, solo] = [
    ["Mute", "red"],
    ["Solo", "green"],
  ].map(([verb, colour]) => {
    const key = element("button", { type: "button", className: `pad ${verb.toLowerCase()} ${colour}` }, verb[0]);
    const onclick = () => app.send(`/${verb.toLowerCase()}`, name, Number(!isLit(key)));
    return Object.assign(key, { ariaLabel: `${verb} ${label}`, title: verb, onclick });
  });
  const title = namedButton("name", name, () => inspect(app, name));
  const note = element("small");
  const ducking = element("small", { className: "ducking" });
  const notes = element("p", {}, note, ducking);
  /** @type {HTMLElement} */
  const root = element("li", {}, element("div", { className: "label" }, title, notes), fader.root, mute, solo);
  root.dataset.name = name;
  return {
    root,
    /** @type {(branch: Branch, state: State) => void} */
    show({ depth, isPart, isMuted, effects }, { faders, mix }) {
      set(root, { ariaLevel: String(depth + 1) });
      root.style.setProperty("--depth", String(Math.min(depth, DEEPEST_INDENT)));
      root.classList.toggle("part", isPart);
      root.classList.toggle("silenced", isMuted);
      fader.show(VOLUME, faders.volumes[name] ?? 1, { heard: faders.fading.volumes[name] });
      light(mute, mix.muted.includes(name));
      light(solo, mix.soloed.includes(name));
      set(title, { ariaCurrent: name === inspected() ? "true" : null });
      const words = [...(mix.paused.includes(name) ? ["paused"] : []), ...effects.map((each) => spoken(each.name))];
      set(note, { textContent: words.join(" · "), title: words.join(", ") });
    },
    /** @type {(branch: Branch, meters: State["meters"]) => void} */
    showLevels({ effects }, { buses, ducks }) {
      meter.show(buses[name]);
      const down = effects.filter((effect) => ducks[`${name}.${effect.name}`] < 0);
      const texts = down.map((effect) => `${ducks[`${name}.${effect.name}`]} dB by ${spoken(effect.keys.key ?? effect.keys.part ?? effect.name)}`);
      set(ducking, { textContent: texts.join(", ") });
    },
  };
}

/** @type {(app: Console) => Panel} */
export function busesPanel(app) {
  const showRows = keyed(byId("tree"), (name) => busRow(app, name));
  /** @type {[Branch, ReturnType<typeof busRow>][]} */
  let rows = [];
  /** @type {unknown[]} Meters move all the time, and the rest seldom. */
  let drawn = [];
  return {
    id: "buses",
    parts: ["routing", "song", "faders", "mix", "meters"],
    draw(state) {
      const inputs = [state.routing, state.song, state.faders.volumes, state.faders.fading, state.mix, inspected()];
      if (inputs.some((input, index) => input !== drawn[index])) {
        const tree = branches(state);
        rows = [...showRows(tree.map(({ name }) => name)).values()].map((row, index) => [tree[index], row]);
        for (const [branch, row] of rows) row.show(branch, state);
        drawn = inputs;
      }
      for (const [branch, row] of rows) row.showLevels(branch, state.meters);
    },
  };
}
