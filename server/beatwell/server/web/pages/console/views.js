/** Which panels each view has, row by row. The page's address says which view is shown. */

import { element } from "../page.js";
import { byId } from "./widgets.js";

/** @type {Record<string, string[][]>} */
const VIEWS = {
  play: [
    ["music", "loops", "desk", "cave"],
    ["actions", "sounds", "messages"],
  ],
  mixer: [["buses", "loudness"], ["inspector", "changes"], ["snapshots", "actions"]],
  song: [["arrangement", "loops"], ["music", "tempo", "queue"]],
  sounds: [["sounds", "sound-tree", "dialogue"]],
  map: [["space"], ["emitter", "profiler"]],
  setup: [["timing", "server", "messages"]],
};

/** Lays the view out, and gives the ids of its panels. */
export function showView() {
  const asked = location.hash.slice(1).toLowerCase();
  const name = Object.hasOwn(VIEWS, asked) ? asked : "play";
  const view = byId("view");
  byId("parked").append(...view.querySelectorAll(".panel"));
  view.replaceChildren(...VIEWS[name].map((ids) => element("div", { className: "row" }, ...ids.map(byId))));
  view.dataset.name = name;
  view.scrollTop = 0;
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  return VIEWS[name].flat();
}
