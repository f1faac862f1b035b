/** The chosen sound's tree, with the children that are playing and the parameters that it follows. */

import { element, show, spoken } from "../page.js";
import { whyText } from "./hearing.js";
import { paramFaders, paramScale } from "./params.js";
import { byId, decibels, flash, forbid, keyed, set, short } from "./widgets.js";

/** @import { Console, Panel, State, TreeNode } from "./state.js" */

/** Only a sound on an emitter can be released, so Play uses this one, which has no place. */
const EMITTER = "console";
const DEEPEST_INDENT = 6;

/** @type {string | undefined} */
let chosen;

/** @type {(app: Console, name: string) => void} */
export function chooseSound(app, name) {
  chosen = name;
  app.redraw();
}

/**
 * Until one is chosen, and after an edit has removed it, this is the first container.
 * @param {Console} app
 * @param {string[]} names All the sounds that there are
 */
export function chosenAmong(app, names) {
  if (chosen === undefined || !names.includes(chosen)) chosen = app.state().project.containers[0] ?? names[0];
  return chosen;
}

/** @param {TreeNode} node */
function traits(node) {
  const { kind, gain, semitones, delay, weight, variations, moves } = node;
  return [
    kind === "switch" ? `switch by ${spoken(node.switch ?? "")}` : kind,
    node.layers > 1 && `${node.layers} layers`,
    node.loop && "loops",
    variations > 1 && `${variations} variations`,
    gain !== 1 && decibels(gain),
    semitones && `${short(semitones)} semitones`,
    delay && `after ${short(delay)} s`,
    weight !== 1 && `weight ${short(weight)}`,
    ...moves.map(({ param, target }) => `${target} by ${spoken(param)}`),
    node.bus && `on ${spoken(node.bus)}`,
  ].filter(Boolean);
}

/** @param {string} path */
function nodeRow(path) {
  const [name, notes, state] = [element("b"), element("small"), element("span", { className: "state" })];
  const depth = path.split("/").length - 1;
  /** @type {HTMLElement} */
  const root = element("li", { ariaLevel: depth + 1 }, element("p", {}, name, " ", notes), state);
  root.style.setProperty("--depth", String(Math.min(depth, DEEPEST_INDENT)));
  return { root, name, notes, state };
}

/** @param {State["tree_plays"]} plays */
function playsText({ count, own_params }) {
  const own = Object.entries(own_params).map(([id, names]) => `${id} has its own ${names.map(spoken).join(" and ")}`);
  const more = own.length > 2 ? ", and so have others" : "";
  return [
    count > 1 ? `It is playing ${count} times, and each child is shown at its loudest.` : "",
    own.length ? `${own.slice(0, 2).join(", ")}${more}. Choose an emitter on the Map to move those.` : "",
  ].join(" ").trim();
}

/** @type {(app: Console) => Panel} */
export function treePanel(app) {
  const showRows = keyed(byId("nodes"), nodeRow);
  const faders = paramFaders(byId("tree-params"), "tree", (name, value) => app.send("/param", name, value));
  /** @type {[TreeNode, ReturnType<typeof nodeRow>][]} */
  let rows = [];
  byId("tree-play").onclick = () => app.send("/emitter/play", EMITTER, app.state().tree.name);
  byId("tree-release").onclick = () => app.send("/emitter/free", EMITTER);
  byId("tree-stop").onclick = () => app.send("/stop", app.state().tree.name);
  return {
    id: "sound-tree",
    parts: ["project", "faders", "tree", "tree_plays"],
    of: { tree: () => chosen, tree_plays: () => chosen },
    draw({ project, faders: { params }, tree, tree_plays: plays }) {
      rows = [...showRows(tree.nodes.map(({ path }) => path)).values()].map((row, index) => [tree.nodes[index], row]);
      for (const [node, row] of rows) {
        const playing = plays.name === tree.name ? plays.nodes[node.path] : undefined;
        row.root.dataset.name = node.name;
        set(row.root, { className: playing ? (playing.unheard ? "unheard" : "heard") : "" });
        set(row.name, { textContent: `${node.case ? `${spoken(node.case)}: ` : ""}${spoken(node.name)}` });
        set(row.notes, { textContent: traits(node).join(" · ") });
        set(row.state, { textContent: playing ? (playing.unheard ? whyText(playing.unheard) : decibels(playing.gain)) : "" });
      }
      const followed = new Set(tree.nodes.flatMap((node) => [node.switch ?? "", ...node.moves.map(({ param }) => param)]));
      for (const [name, fader] of faders([...followed].filter((name) => name in project.params && name in params))) {
        fader.show(paramScale(project.params[name]), params[name].target, { heard: params[name].value });
      }
      show("tree-name", tree.nodes.length ? `Sound: ${spoken(tree.name)}` : "Sound");
      show("tree-why", `${tree.is_partial ? `These are its first ${rows.length} parts. ` : ""}${playsText(plays)}`);
      forbid(byId("tree-play"), !rows.length && "This project has no sounds.");
      for (const id of ["tree-release", "tree-stop"]) forbid(byId(id), !plays.count && "It is not playing.");
    },
    hear(event) {
      if (event.type !== "sound") return;
      // A short sound may begin and end between two readings of the feed.
      for (const [{ name }, { root }] of rows) if (name === event.name) flash(root, app.client.now() - event.heardAt);
    },
  };
}
