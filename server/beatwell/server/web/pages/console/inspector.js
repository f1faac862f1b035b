/** The settings of one bus or part: its gain, pan and sends, and those of each of its effects. */

import { element, isLit, light, show, spoken } from "../page.js";
import { Fader, gainScale, linearScale, octaveScale } from "./fader.js";
import { byId, keyed, set, short } from "./widgets.js";

/** @import { Console, Panel, Setting } from "./state.js" */

const WIDE_RANGE = 50;

let chosen = "master";

export const inspected = () => chosen;

/** @type {(app: Console, name: string) => void} */
export function inspect(app, name) {
  chosen = name;
  app.redraw();
  byId("inspector").scrollIntoView({ block: "nearest" });
}

/** @param {Setting} setting */
function scaleOf({ name, range, rest }) {
  if (/\.gain$|\.send$|\.sends\./.test(name)) return gainScale(range[1], rest);
  /** @type {[RegExp, (value: number) => string][]} */
  const units = [
    [/hz$/, (hz) => (hz < 1000 ? `${short(hz)} Hz` : `${short(hz / 1000)} kHz`)],
    [/seconds$/, (seconds) => (seconds < 1 ? `${short(1000 * seconds)} ms` : `${short(seconds)} s`)],
    [/db$/, (db) => `${short(db)} dB`],
  ];
  const text = units.find(([ending]) => ending.test(name))?.[1];
  return (range[0] > 0 && range[1] / range[0] >= WIDE_RANGE ? octaveScale : linearScale)(range, rest, text);
}

/** @type {(app: Console) => Panel} */
export function inspectorPanel(app) {
  /** A key with no dot is the heading of an effect. */
  const rows = keyed(byId("settings"), (key) => {
    if (!key.includes(".")) return { root: /** @type {HTMLElement} */ (element("h3")), fader: undefined };
    const steps = key.split(".");
    const last = spoken(steps[steps.length - 1]).replaceAll("_", " ");
    const caption = steps[1] === "sends" ? `send to ${last}` : last.replace(/ (seconds|db)$/, "");
    const label = spoken(key).replaceAll(/[._]/g, " ");
    const putBack = () => app.send("/unset", key);
    const fader = new Fader({ name: key, label, caption, send: (value) => app.send("/set", key, value), putBack });
    return { root: fader.root, fader };
  });
  byId("bus-pause").onclick = () => app.send("/bus/pause", chosen, Number(!isLit(byId("bus-pause"))));
  byId("bus-stop").onclick = () => app.send("/bus/stop", chosen);
  return {
    id: "inspector",
    parts: ["routing", "mix"],
    draw({ routing, mix }) {
      if (!(chosen in routing.settings)) chosen = "master";
      const bus = routing.buses.find(({ name }) => name === chosen);
      const settings = routing.settings[chosen];
      const ofEffect = (/** @type {string} */ effect) =>
        settings.map(({ name }) => name).filter((name) => name.startsWith(`${chosen}.${effect}.`));
      const effectKeys = bus?.effects.flatMap(({ name }) => [name, ...ofEffect(name)]) ?? [];
      const ownKeys = settings.map(({ name }) => name).filter((name) => !effectKeys.includes(name));
      const shown = rows([...ownKeys, ...effectKeys]);
      for (const { name, keys } of bus?.effects ?? []) {
        set(shown.get(name)?.root, { textContent: `${spoken(name)}: ${keys.type}${keys.key ? ` by ${spoken(keys.key)}` : ""}` });
      }
      for (const setting of settings) {
        const target = mix.settings[setting.name] ?? setting.rest;
        shown.get(setting.name)?.fader?.show(scaleOf(setting), target, { heard: mix.heard[setting.name] });
      }
      show("inspected", `${bus ? "Bus" : "Part"}: ${spoken(chosen)}`);
      byId("bus-keys").hidden = !bus;
      light(byId("bus-pause"), mix.paused.includes(chosen));
    },
  };
}
