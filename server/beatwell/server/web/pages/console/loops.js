/** The project's loops, in a column for each bus. A pad blinks until the bar line that starts or stops it. */

import { element, show, spoken } from "../page.js";
import { found, MOST_PADS, moreText } from "./finder.js";
import { showPad, showWaiting } from "./launching.js";
import { byId, forbid, keyed, namedButton, set, short } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */

/**
 * @param {Console} app
 * @param {string} bus
 */
function busColumn(app, bus) {
  const toggle = (/** @type {string} */ name) =>
    app.send(app.state().loops.after_bar[bus] === name ? "/loop/stop" : "/loop/start", name);
  const holder = element("div");
  const pads = keyed(holder, (name) => namedButton("pad", name, () => toggle(name)));
  /** By name, since the name of a bus would also stop the loops on the buses below it. */
  function stopLoops() {
    const { playing, after_bar } = app.state().loops;
    const names = new Set([after_bar[bus], playing[bus]].filter(Boolean));
    app.sendTogether([...names].map((name) => ["/loop/stop", name]));
  }
  const stop = element("button", { type: "button", className: "key", ariaLabel: `Stop ${spoken(bus)}`, onclick: stopLoops }, "Stop");
  /** @type {HTMLElement} */
  const root = element("div", { role: "group", ariaLabel: spoken(bus) }, element("h3", {}, spoken(bus)), holder, stop);
  root.dataset.bus = bus;
  return { root, pads, stop };
}

/** @type {(app: Console) => Panel} */
export function loopsPanel(app) {
  const columns = keyed(byId("loop-grid"), (bus) => busColumn(app, bus));
  const search = byId("loop-search");
  search.oninput = app.redraw;
  return {
    id: "loops",
    parts: ["loop_grid", "loops"],
    isWanted: ({ loop_grid }) => loop_grid.buses.length > 0,
    draw({ loop_grid: { buses }, loops: { playing, after_bar } }) {
      const all = buses.flatMap(({ loops }) => loops.map(({ name }) => name));
      const names = found(search, all);
      const wanted = new Set([...names.slice(0, MOST_PADS), ...Object.values(playing), ...Object.values(after_bar)]);
      set(search, { hidden: all.length <= MOST_PADS && !search.value });
      show("loops-why", names.length ? moreText(names) : "No loop has that in its name.");
      [...columns(buses.map(({ bus }) => bus)).values()].forEach(({ pads, stop }, index) => {
        const { bus, loops } = buses[index];
        const [now, next, shown] = [playing[bus], after_bar[bus], loops.filter(({ name }) => wanted.has(name))];
        [...pads(shown.map(({ name }) => name)).values()].forEach((pad, row) => {
          const { name, beats, bpm, is_playable } = shown[row];
          pad.dataset.title = `${spoken(name)}: ${short(beats)} beats at ${short(bpm)} bpm`;
          pad.classList.toggle("damaged", !is_playable);
          forbid(pad, !is_playable && "Its file cannot be played.");
          showPad(pad, name === now, name === next && name !== now);
        });
        showWaiting(stop, Boolean(now && !next));
        forbid(stop, !(now || next) && "No loop is playing on this bus.");
      });
    },
  };
}
