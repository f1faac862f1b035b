/** How the mix differs from the project, as YAML to paste into it. */

import { toast } from "./notices.js";
import { byId, forbid, set } from "./widgets.js";

/** @import { Bus, Panel, State } from "./state.js" */

/** @type {(value: number) => number} A fader's last digits mean nothing. */
const rounded = (value) => Number(value.toPrecision(4));

/** @type {(value: unknown) => string} In YAML's flow style. */
function flow(value) {
  if (typeof value === "string") return /^(?!null$)[a-z/][\w/. -]*$/.test(value) ? value : JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (typeof value !== "object" || !value) return String(value);
  return `{${Object.entries(value).map(([key, each]) => `${flow(key)}: ${flow(each)}`).join(", ")}}`;
}

/**
 * The bus's whole entry, so that it can take the place of the one in the project. Nothing if it is unchanged.
 * @param {Bus} bus
 * @param {[string, number][]} changed
 */
function busLines({ name, keys, effects }, changed) {
  /** @type {(...path: string[]) => Record<string, number>} */
  const under = (...path) =>
    Object.fromEntries(
      changed
        .map(([setting, value]) => ({ steps: setting.split("."), value }))
        .filter(({ steps }) => steps.slice(0, -1).join(".") === path.join("."))
        .map(({ steps, value }) => [steps.at(-1), rounded(value)]),
    );
  if (!changed.some(([setting]) => setting.startsWith(`${name}.`))) return [];
  const own = { ...keys, ...under(name), ...(keys.sends && { sends: { ...keys.sends, ...under(name, "sends") } }) };
  return [
    `  ${flow(name)}:`,
    ...Object.entries(own).map(([key, value]) => `    ${key}: ${flow(value)}`),
    ...(effects.length ? ["    effects:"] : []),
    ...effects.map((effect) => `      ${flow(effect.name)}: ${flow({ ...effect.keys, ...under(name, effect.name) })}`),
  ];
}

/**
 * Settings go under `buses`. What only a command can set, such as a volume, goes in an action.
 * @param {State} state
 */
function yamlOf({ routing, mix, faders }) {
  const changed = Object.entries(mix.settings).filter(([name]) => !mix.driven.includes(name));
  const buses = routing.buses.flatMap((bus) => busLines(bus, changed));
  const commands = [
    ...changed.filter(([name]) => name.startsWith("parts.")).map(([name, gain]) => `/set ${name} ${rounded(gain)}`),
    ...Object.entries(faders.volumes).flatMap(([name, gain]) => (gain === 1 ? [] : `/volume ${name} ${rounded(gain)}`)),
    ...mix.muted.map((name) => `/mute ${name} 1`),
    ...mix.soloed.map((name) => `/solo ${name} 1`),
    ...routing.snapshots
      .filter(({ name, follows }) => name in mix.snapshots && mix.snapshots[name].asked !== (follows ? 1 : 0))
      .map(({ name }) => `/snapshot ${name} ${rounded(mix.snapshots[name].asked)}`),
  ];
  const action = commands.length ? ["actions:", "  my mix:", ...commands.map((line) => `    - ${flow(line)}`)] : [];
  return [...(buses.length ? ["buses:", ...buses] : []), ...action].map((line) => `${line}\n`).join("");
}

/** @type {() => Panel} */
export function changesPanel() {
  const text = byId("yaml");
  byId("copy").onclick = () => {
    text.select();
    // navigator.clipboard needs a secure page, which a console on the local network is not.
    if (document.execCommand("copy")) toast("Copied.");
    else toast("The browser would not copy it. Select the text, and copy it from there.", "red");
    byId("copy").focus();
  };
  return {
    id: "changes",
    parts: ["routing", "mix", "faders"],
    draw(state) {
      set(text, { value: yamlOf(state) });
      forbid(byId("copy"), !text.value && text.placeholder);
    },
  };
}
