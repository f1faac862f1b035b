/** How the mix differs from the project's buses, as a file that has the project start with that mix. */

import { show } from "../page.js";
import { toast } from "./notices.js";
import { byId, forbid, set } from "./widgets.js";

/** @import { Panel, State } from "./state.js" */

const WHERE = "Save it as config/starting-mix.yaml in your project, which then starts with this mix.";
const NO_PROJECT = "Make a project with `beatwell init`, and save it there as config/starting-mix.yaml.";

/** @type {(value: number) => number} A fader's last digits mean nothing. */
const rounded = (value) => Number(value.toPrecision(4));

/** @type {(name: string) => string} */
const quoted = (name) => (/^(?!null$)[a-z][\w./-]*$/.test(name) ? name : JSON.stringify(name));

/** @type {(key: string, values: [string, number][]) => string[]} */
const mapping = (key, values) =>
  values.length ? [`  ${key}:`, ...values.map(([name, value]) => `    ${quoted(name)}: ${rounded(value)}`)] : [];

/** @type {(key: string, names: string[]) => string[]} */
const list = (key, names) => (names.length ? [`  ${key}: [${names.map(quoted).join(", ")}]`] : []);

/** @param {State} state */
function yamlOf({ routing, mix, faders }) {
  const snapshots = routing.snapshots.filter(
    ({ name, follows }) => name in mix.snapshots && mix.snapshots[name].asked !== (follows ? 1 : 0),
  );
  const lines = [
    ...mapping("volumes", Object.entries(faders.volumes).filter(([, gain]) => gain !== 1)),
    ...mapping("settings", Object.entries(mix.settings).filter(([name]) => !mix.driven.includes(name))),
    ...mapping("snapshots", snapshots.map(({ name }) => [name, mix.snapshots[name].asked])),
    ...list("muted", mix.muted),
    ...list("soloed", mix.soloed),
  ];
  return lines.length ? ["# config/starting-mix.yaml", "version: 2", "mix:", ...lines, ""].join("\n") : "";
}

/** @type {() => Panel} */
export function changesPanel() {
  const text = byId("yaml");
  byId("copy").onclick = () => {
    text.select();
    // navigator.clipboard needs a secure page, which a console on the local network is not.
    if (document.execCommand("copy")) toast(`Copied. ${byId("yaml-where").textContent}`);
    else toast("The browser would not copy it. Select the text, and copy it from there.", "red");
    byId("copy").focus();
  };
  return {
    id: "changes",
    parts: ["routing", "mix", "faders", "project"],
    draw(state) {
      set(text, { value: yamlOf(state) });
      forbid(byId("copy"), !text.value && text.placeholder);
      const where = state.project.is_built_in ? NO_PROJECT : WHERE;
      show("yaml-where", text.value ? where : "");
    },
  };
}
