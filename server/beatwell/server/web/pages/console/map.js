/** The emitters and the listener from above. Each can be dragged, or moved by the arrow keys. */

import { element, light, show } from "../page.js";
import { Camera } from "./camera.js";
import { chooseEmitter, chosenEmitter, removeChosen } from "./emitter.js";
import { emittersOf, lookOf, showHeading } from "./emitters.js";
import { Fader } from "./fader.js";
import { found, MOST_PADS } from "./finder.js";
import { drawCones, drawDots, drawGrid, labelled } from "./ground.js";
import { addToLog } from "./log.js";
import { ARROWS, byId, keyed, onDrag, set, short } from "./widgets.js";

/** @import { Console, Panel, Place } from "./state.js" */

/** More emitters than this are painted as dots, and only the chosen one is a button. */
const MOST_MARKS = 48;
const GRAB_PIXELS = 20;
const LONGEST_ID = 64;

/** @type {(app: Console) => Panel} */
export function mapPanel(app) {
  const camera = new Camera();
  const emitters = () => app.state().emitters;
  /** @type {HTMLElement | undefined} */
  let dragged;

  /** @type {(mark: HTMLElement, place: Place) => void} */
  function placeMark(mark, place) {
    const [left, top] = camera.toPixels(place);
    mark.style.translate = `${left.toFixed(1)}px ${top.toFixed(1)}px`;
    set(mark, { hidden: !camera.shows(place) });
  }

  /**
   * @param {HTMLElement} mark
   * @param {() => Place} where
   * @param {(place: Place) => void} send
   */
  function makeMovable(mark, where, send) {
    /** @type {{from: Place, to: Place} | undefined} So that keys add up while the feed catches up. */
    let stepped;
    onDrag(mark, {
      move({ clientX, clientY }) {
        const { left, top } = byId("grid").getBoundingClientRect();
        const within = (/** @type {number} */ pixels, /** @type {number} */ most) => Math.min(most - 1, Math.max(1, pixels));
        const [x, y] = camera.toWorld(within(clientX - left, camera.width), within(clientY - top, camera.height));
        dragged = mark;
        placeMark(mark, [x, y, 0]);
        send([x, y, where()[2]]);
      },
      end() {
        dragged = undefined;
      },
    });
    mark.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      const [[x, y, z], [right, down]] = [stepped?.from === where() ? stepped.to : where(), ARROWS[event.key]];
      const step = camera.gridUnits / 2;
      stepped = { from: where(), to: [x + right * step, y - down * step, z] };
      send(stepped.to);
    };
  }

  const marks = keyed(byId("emitters"), (id) => {
    /** @type {HTMLElement} */
    const mark = element("button", { type: "button", className: "mark", value: id }, element("span", {}, id));
    mark.ariaLabel = `Emitter ${id}`;
    mark.setAttribute("aria-describedby", "chosen");
    makeMovable(mark, () => emitters().places[id], (place) => app.send("/emitter/move", id, ...place));
    mark.onfocus = mark.onclick = () => chooseEmitter(app, id);
    mark.addEventListener("keydown", ({ key }) => (key === "Delete" || key === "Backspace") && removeChosen(app));
    return mark;
  });
  byId("grid").onpointerdown = (/** @type {PointerEvent} */ event) => {
    const [[pixels, id] = [Infinity]] = Object.entries(emitters().places)
      .map(([id, place]) => {
        const [x, y] = camera.toPixels(place);
        return /** @type {const} */ ([Math.hypot(x - event.offsetX, y - event.offsetY), id]);
      })
      .sort(([one], [other]) => one - other);
    if (id === undefined || pixels > GRAB_PIXELS) return;
    chooseEmitter(app, id);
    const mark = marks(marked()).get(id);
    if (mark) placeMark(mark, emitters().places[id]);
    mark?.onpointerdown?.(event);
  };
  const marked = () => {
    const ids = Object.keys(emitters().places);
    return ids.length > MOST_MARKS ? ids.filter((id) => id === chosenEmitter()) : ids;
  };
  makeMovable(byId("listener"), () => emitters().listener, (place) => app.send("/listener", ...place, emitters().heading, ...emitters().tilt));
  const turn = (/** @type {number} */ degrees) => app.send("/listener", ...emitters().listener, degrees, ...emitters().tilt);
  const heading = new Fader({ name: "heading", label: "listener's heading", caption: "heading", send: turn });
  byId("turn").append(heading.root);

  for (const [id, factor] of Object.entries({ "zoom-in": 2, "zoom-out": 0.5, "zoom-fit": 0 })) {
    byId(id).onclick = () => {
      if (factor) camera.zoom(factor, emitters().listener);
      else camera.fit();
      app.redraw();
    };
  }
  byId("headphones").onclick = () => app.send("/headphones", Number(!app.state().mix.headphones));
  byId("placing").onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const sound = byId("placed-sound").value.trim();
    const [x, y, z] = emitters().listener;
    const id = `my-${sound.toLowerCase().replaceAll(/[ _]/g, "-")}`.slice(0, LONGEST_ID);
    const isNew = !(id in emitters().places);
    if (isNew) app.send("/emitter/move", id, x + 3, y + 3, z);
    addToLog("sent", "/emitter/play", [id, sound]);
    // The refusal is shown as any other is.
    await app.client.ask("/emitter/play", id, sound).catch(() => isNew && app.send("/emitter/remove", id));
  };
  const suggestions = keyed(byId("sound-names"), (value) => /** @type {HTMLElement} */ (element("option", { value })));
  byId("placed-sound").onfocus = byId("placed-sound").oninput = () =>
    suggestions(found(byId("placed-sound"), app.names("sounds", () => true)).slice(0, MOST_PADS));
  new ResizeObserver(([{ contentRect }]) => {
    Object.assign(camera, { width: contentRect.width, height: contentRect.height });
    if (camera.isFitting) camera.fit();
    app.redraw();
  }).observe(byId("ground"));

  return {
    id: "space",
    parts: ["emitters", "emitter_details", "emitter", "mix"],
    of: { emitter: chosenEmitter },
    draw(state) {
      const emitters = emittersOf(state);
      const { places, listener, heading: degrees, count, is_partial } = emitters;
      const ids = Object.keys(places);
      if (!dragged?.isConnected) camera.follow([listener, ...Object.values(places)]);
      const chosen = ids.find((id) => id === chosenEmitter());
      drawGrid(camera, emitters, chosen);
      const isCrowded = ids.length > MOST_MARKS;
      drawCones(camera, emitters, marked(), chosen);
      if (isCrowded) drawDots(camera, emitters);
      const labels = isCrowded ? new Set() : labelled(camera, emitters);
      for (const [id, mark] of marks(marked())) {
        const className = `mark ${lookOf(emitters, id)}${labels.has(id) ? " labelled" : ""}`;
        set(mark, { className, ariaCurrent: String(id === chosen) });
        if (mark !== dragged) placeMark(mark, places[id]);
      }
      if (byId("listener") !== dragged) placeMark(byId("listener"), listener);
      byId("listener").style.rotate = `${degrees}deg`;
      set(byId("listener"), { ariaLabel: `Listener at ${listener.map(short).join(", ")}` });
      showHeading(heading, degrees);
      light(byId("zoom-fit"), camera.isFitting);
      light(byId("headphones"), state.mix.headphones);
      show("scale", `A square is ${short(camera.gridUnits)}${is_partial ? `. The nearest ${ids.length} of ${count}` : ""}`);
    },
  };
}
