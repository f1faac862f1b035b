/** The cave from above, with the player in the middle. */

import { byId, element, isLit, light, onKeys, spoken } from "../page.js";

const RADIUS_TILES = 12;
const WAVE_TILES_PER_SECOND = 14;
const FIRST_ID = 9000; // clear of the ids that a game is likely to use
const MOST_HUNTERS = 16;
const DRAG_PIXELS = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const isOutside = ([dx, dy]) => Math.hypot(dx, dy) > RADIUS_TILES;

function tilesAt({ clientX, clientY }) {
  const { left, top, width, height } = byId("scope").getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map(
    (share) => Math.round((2 * share - 1) * RADIUS_TILES * 10) / 10,
  );
}

function placeAt(mark, spot) {
  [mark.style.left, mark.style.top] = spot.map((tiles) => `${50 + (50 * tiles) / RADIUS_TILES}%`);
}

function flash(className, keyframes, timing) {
  const mark = byId("scope").appendChild(element("i", { className }));
  mark.animate(keyframes, timing).onfinish = () => mark.remove();
  return mark;
}

/** A blip that is dragged or moved by the arrow keys; a tap or Enter alerts it, and Delete removes it. */
function hunterBlip(commands, id, kind, spot) {
  const blip = element("button", { className: "hunter", value: id }, spoken(kind));
  let grabbedAt;
  let wasDragged = false;
  const moveTo = (to) => {
    spot = to;
    placeAt(blip, spot);
    blip.classList.toggle("leaving", isOutside(spot));
    commands.setHunter(id, kind, ...spot, isLit(blip));
  };
  const toggleAlert = () => {
    light(blip, !isLit(blip));
    moveTo(spot);
  };
  const remove = () => {
    commands.removeHunter(id);
    blip.remove();
    byId("scope").focus({ preventScroll: true });
  };
  blip.onpointerdown = (event) => {
    blip.setPointerCapture(event.pointerId);
    [grabbedAt, wasDragged] = [event, false];
  };
  blip.onpointermove = (event) => {
    if (!grabbedAt) return;
    wasDragged ||= Math.hypot(event.clientX - grabbedAt.clientX, event.clientY - grabbedAt.clientY) > DRAG_PIXELS;
    if (wasDragged) moveTo(tilesAt(event));
  };
  // A tap is read from the pointer, since a browser swallows the click that follows a quick drag.
  blip.onpointerup = blip.onpointercancel = (event) => {
    if (grabbedAt && !wasDragged && event.type === "pointerup") toggleAlert();
    grabbedAt = undefined;
    if (isOutside(spot)) remove();
  };
  blip.onclick = (event) => event.detail === 0 && toggleAlert();
  blip.onkeydown = (event) => {
    if (event.key === "Delete" || event.key === "Backspace") remove();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const to = spot.map((tiles, axis) => tiles + ARROWS[event.key][axis]);
    if (!isOutside(to)) moveTo(to);
  };
  light(blip, false);
  moveTo(spot);
  return blip;
}

export function radarPanel(client, commands) {
  const blips = () => [...byId("radar").querySelectorAll(".hunter")];
  const key = (name, label, onclick) => element("button", { className: "key", value: name, onclick }, label);

  function addHunter(kind) {
    const taken = blips().map((blip) => Number(blip.value) - FIRST_ID);
    const slot = [...Array(MOST_HUNTERS).keys()].find((each) => !taken.includes(each));
    if (slot === undefined) return;
    const spot = [Math.sin, Math.cos].map((wave) => Math.round(8 * wave(2.4 * (slot + 1))));
    byId("radar").appendChild(hunterBlip(commands, FIRST_ID + slot, kind, spot)).focus({ preventScroll: true });
  }

  function ambienceKey(name) {
    const made = key(name, spoken(name), () => (isLit(made) ? commands.stopAmbience() : commands.startAmbience(name)));
    light(made, false);
    return made;
  }

  const pingAround = () => commands.pingWalls([[-3, 0], [0, -6], [9, 0]]);
  onKeys({ g: pingAround });
  byId("scope").onclick = (event) => {
    if (event.detail === 0) return pingAround();
    const wall = tilesAt(event);
    commands.pingWalls([wall]);
    const delay = (1000 * Math.hypot(...wall)) / WAVE_TILES_PER_SECOND;
    placeAt(flash("wall", { opacity: [1, 0] }, { delay, duration: 1200 }), wall);
  };
  byId("death").onclick = () => commands.death();
  byId("flashlight").onclick = () => {
    light(byId("flashlight"), !isLit(byId("flashlight")));
    commands.setFlashlight(isLit(byId("flashlight")));
  };
  // Left behind, our hunters would haunt a console that no longer shows them.
  addEventListener("pagehide", () => blips().forEach((blip) => commands.removeHunter(Number(blip.value))));

  return {
    async load() {
      const [kinds, ambiences] = [await client.names("hunters"), await client.names("ambiences")];
      const hunterKey = (kind) => key(kind, `+ ${spoken(kind)}`, () => addHunter(kind));
      byId("hunter-kinds").replaceChildren(...Array.from(kinds.keys(), hunterKey));
      byId("ambiences").replaceChildren(...Array.from(ambiences.keys(), ambienceKey));
    },
    status(status, { isStale }) {
      if (isStale) return;
      light(byId("flashlight"), status.flashlight);
      for (const each of byId("ambiences").children) light(each, each.value === status.ambience);
      if (status.hunters === 0) blips().forEach((blip) => blip.remove());
    },
    hear(event) {
      if (event.type !== "sound" || event.name !== "ping" || client.now() - event.heardAt > 1) return;
      flash("wave", { scale: [0, 1], opacity: [1, 0.2] }, (1000 * RADIUS_TILES) / WAVE_TILES_PER_SECOND);
    },
  };
}
