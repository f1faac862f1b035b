/** The emitters and the listener from above. Each can be dragged, or moved by the arrow keys. */

import { element, freshContext, light, show, spoken } from "../page.js";
import { Camera } from "./camera.js";
import { Fader, linearScale, percent } from "./fader.js";
import { ARROWS, byId, forbid, keyed, onDrag, set, short } from "./widgets.js";

/** @import { Console, Emitters, Panel, Place } from "./state.js" */

const HEADING = linearScale([-180, 180], 0, (degrees) => `${Math.round(degrees)}°`);
const MOST_LABELS = 48;
const LONGEST_ID = 64;
const MOST_SUGGESTIONS = 200;
const [LETTER_PIXELS, LINE_PIXELS, LONGEST_LABEL] = [6.2, 13, 16];

/**
 * @param {Emitters} emitters
 * @param {string} id
 */
export function hearing({ places, details, listener }, id) {
  const distance = Math.hypot(...places[id].map((value, axis) => value - listener[axis]));
  return { distance, isFar: details[id].sounds.length > 0 && distance >= details[id].reach };
}

/**
 * @param {Emitters} emitters
 * @param {string} id
 */
function description(emitters, id) {
  const { sounds, reach, paused, occlusion } = emitters.details[id];
  const { distance, isFar } = hearing(emitters, id);
  return [
    `${id} is at ${emitters.places[id].map(short).join(", ")}, which is ${short(distance)} away.`,
    sounds.length ? `It plays ${[...new Set(sounds)].map(spoken).join(", ")}.` : "It plays nothing.",
    isFar ? `It is too far: its sound carries ${short(reach)}.` : "",
    paused ? "It is paused." : "",
    occlusion ? `It is ${percent(occlusion)} occluded.` : "",
  ].join(" ");
}

/**
 * @param {Camera} camera
 * @param {Emitters} emitters
 * @param {string | undefined} chosen
 */
function drawGrid(camera, { places, details }, chosen) {
  const { context, width, height } = freshContext(byId("grid"));
  const step = camera.gridUnits;
  const [left, top] = camera.toWorld(0, 0);
  const [firstX, firstY] = camera.toPixels([Math.ceil(left / step) * step, Math.floor(top / step) * step, 0]);
  const [originX, originY] = camera.toPixels([0, 0, 0]);
  const pixels = step / camera.unitsPerPixel;
  context.fillStyle = "#4be39a1c";
  for (let x = firstX; x < width; x += pixels) context.fillRect(Math.round(x), 0, 1, height);
  for (let y = firstY; y < height; y += pixels) context.fillRect(0, Math.round(y), width, 1);
  context.fillRect(Math.round(originX), 0, 1, height);
  context.fillRect(0, Math.round(originY), width, 1);
  if (chosen === undefined || !details[chosen].reach) return;
  const [x, y] = camera.toPixels(places[chosen]);
  context.beginPath();
  context.arc(x, y, details[chosen].reach / camera.unitsPerPixel, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: "#4be39a12", strokeStyle: "#4be39a88" });
  context.fill();
  context.stroke();
}

/**
 * The marks that have room for their label below them, clear of the edge, the other labels and the other marks.
 * @param {Camera} camera
 * @param {Emitters} emitters
 */
function labelled(camera, { places, listener }) {
  const ids = Object.keys(places);
  if (ids.length > MOST_LABELS) return new Set();
  const boxes = [listener, ...Object.values(places)].map((place) => [...camera.toPixels(place), 7]);
  const fits = (/** @type {string} */ id) => {
    const [x, y] = camera.toPixels(places[id]);
    const box = [x, y + LINE_PIXELS + 4, (LETTER_PIXELS * Math.min(id.length, LONGEST_LABEL)) / 2];
    const collides = boxes.some(
      ([otherX, otherY, half]) => Math.abs(otherX - x) < half + box[2] + 2 && Math.abs(otherY - box[1]) < LINE_PIXELS,
    );
    const isInside = Math.min(x, camera.width - x) > box[2] && box[1] + LINE_PIXELS < camera.height;
    return !collides && isInside && boxes.push(box) > 0;
  };
  return new Set(ids.filter(fits));
}

/** @type {(app: Console) => Panel} */
export function mapPanel(app) {
  const camera = new Camera();
  const emitters = () => app.state().emitters;
  /** @type {string | undefined} */
  let chosen;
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
    mark.onfocus = mark.onclick = () => {
      chosen = id;
      app.redraw();
    };
    mark.addEventListener("keydown", ({ key }) => (key === "Delete" || key === "Backspace") && remove());
    return mark;
  });
  const remove = () => chosen !== undefined && app.send("/emitter/remove", chosen);
  makeMovable(byId("listener"), () => emitters().listener, (place) => app.send("/listener", ...place, emitters().heading));
  const turn = (/** @type {number} */ degrees) => app.send("/listener", ...emitters().listener, degrees);
  const heading = new Fader({ name: "heading", label: "listener's heading", caption: "heading", send: turn });
  byId("turn").append(heading.root);

  for (const [id, factor] of Object.entries({ "zoom-in": 2, "zoom-out": 0.5, "zoom-fit": 0 })) {
    byId(id).onclick = () => {
      if (factor) camera.zoom(factor, emitters().listener);
      else camera.fit();
      app.redraw();
    };
  }
  byId("remove-emitter").onclick = remove;
  byId("placing").onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const sound = byId("placed-sound").value.trim();
    const [x, y, z] = emitters().listener;
    const id = `my-${sound.toLowerCase().replaceAll(/[ _]/g, "-")}`.slice(0, LONGEST_ID);
    if (!(id in emitters().places)) app.send("/emitter/move", id, x + 3, y + 3, z);
    app.send("/emitter/play", id, sound);
  };
  const suggestions = keyed(byId("sound-names"), (value) => /** @type {HTMLElement} */ (element("option", { value })));
  byId("placed-sound").onfocus = () => suggestions(app.names("sounds", () => true).slice(0, MOST_SUGGESTIONS));
  new ResizeObserver(([{ contentRect }]) => {
    Object.assign(camera, { width: contentRect.width, height: contentRect.height });
    if (camera.isFitting) camera.fit();
    app.redraw();
  }).observe(byId("ground"));

  let gridDrawn = "";
  return {
    id: "space",
    parts: ["emitters"],
    draw({ emitters }) {
      const { places, details, listener, heading: degrees, count, is_partial } = emitters;
      const ids = Object.keys(places);
      if (!dragged?.isConnected) camera.follow([listener, ...Object.values(places)]);
      if (chosen !== undefined && !(chosen in places)) chosen = undefined;
      const grid = JSON.stringify([camera, chosen && [places[chosen], details[chosen].reach]]);
      if (grid !== gridDrawn) drawGrid(camera, emitters, chosen);
      gridDrawn = grid;
      const labels = labelled(camera, emitters);
      for (const [id, mark] of marks(ids)) {
        const { sounds, paused } = details[id];
        const look = !sounds.length || paused ? "quiet" : hearing(emitters, id).isFar ? "far" : "heard";
        set(mark, { className: `mark ${look}${labels.has(id) ? " labelled" : ""}`, ariaCurrent: String(id === chosen) });
        if (mark !== dragged) placeMark(mark, places[id]);
      }
      if (byId("listener") !== dragged) placeMark(byId("listener"), listener);
      byId("listener").style.rotate = `${degrees}deg`;
      set(byId("listener"), { ariaLabel: `Listener at ${listener.map(short).join(", ")}` });
      heading.show(HEADING, Math.abs(degrees) > 180 ? degrees - 360 * Math.round(degrees / 360) : degrees);
      light(byId("zoom-fit"), camera.isFitting);
      forbid(byId("remove-emitter"), chosen === undefined && "Choose an emitter first.");
      show("scale", `A square is ${short(camera.gridUnits)}${is_partial ? `. The nearest ${ids.length} of ${count}` : ""}`);
      const hint = ids.length ? "Drag an emitter or the listener." : "No emitter has a place. Place a sound to try one.";
      show("chosen", chosen === undefined ? hint : description(emitters, chosen));
    },
  };
}
