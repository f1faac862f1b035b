/** The cave from above, with the player in the middle, and every hunter that the server knows. */

import { element, light, show, spoken } from "../page.js";
import { ARROWS, byId, forbid, keyed, namedButton, onDrag, set, shortcut } from "./widgets.js";

/** @import { Cave, Console, Hunter, Panel } from "./state.js" */
/** @typedef {[dx: number, dy: number]} Spot +dy is ahead, which is up the screen */

const RADIUS_TILES = 12;
const NEW_HUNTER_TILES = 8;
const GOLDEN_ANGLE = 2.4;
const STATES = {
  ready: "Click to ping. Add a hunter, or start an ambience.",
  running: "Click to ping. Drag a hunter, or tap it to alert it.",
  paused: "The run is paused, so its hunters are silent.",
  over: "The run is over, and the mix is muffled.",
  stopped: "The run has stopped. Hunters need a new one.",
};

/** @param {Spot} spot */
const isOutside = (spot) => Math.hypot(...spot) > RADIUS_TILES;

/** @type {(event: MouseEvent) => Spot} */
function tilesAt({ clientX, clientY }) {
  const { left, top, width, height } = byId("scope").getBoundingClientRect();
  const tiles = (/** @type {number} */ share) => Math.round((2 * share - 1) * RADIUS_TILES * 10) / 10;
  return [tiles((clientX - left) / width), -tiles((clientY - top) / height)];
}

/**
 * What is out of range is held at the rim.
 * @param {HTMLElement} mark
 * @param {Spot} spot
 */
function placeAt(mark, spot) {
  const radius = Math.max(RADIUS_TILES, Math.hypot(...spot));
  [mark.style.left, mark.style.top] = [spot[0], -spot[1]].map((tiles) => `${50 + (50 * tiles) / radius}%`);
  mark.classList.toggle("far", isOutside(spot));
}

/** @type {(className: string, keyframes: PropertyIndexedKeyframes, timing: KeyframeAnimationOptions) => HTMLElement} */
function flash(className, keyframes, timing) {
  const mark = byId("scope").appendChild(element("i", { className }));
  mark.animate(keyframes, timing).onfinish = () => mark.remove();
  return mark;
}

/**
 * It is dragged, or moved by the arrow keys. A tap or Enter alerts it, and Delete removes it.
 * @param {Console} app
 */
function hunterBlip(app) {
  /** @type {HTMLButtonElement} */
  const root = element("button", { type: "button", className: "hunter" });
  /** @type {Hunter} */
  let hunter;
  /** @type {Spot | undefined} */
  let dragged;
  /** @type {(change: Partial<Hunter>) => void} */
  const report = (change) => {
    hunter = { ...hunter, ...change };
    app.send("/hunter", hunter.id, hunter.kind, hunter.dx, hunter.dy, Number(hunter.alert));
  };
  const remove = () => {
    app.send("/hunter/remove", hunter.id);
    byId("scope").focus({ preventScroll: true });
  };
  onDrag(root, {
    move(event) {
      dragged = tilesAt(event);
      placeAt(root, dragged);
      report({ dx: dragged[0], dy: dragged[1] });
    },
    // A tap is read from the pointer, since a browser swallows the click that follows a quick drag.
    end() {
      if (!dragged) report({ alert: !hunter.alert });
      else if (isOutside(dragged)) remove();
      dragged = undefined;
    },
  });
  root.onclick = (event) => event.detail === 0 && report({ alert: !hunter.alert });
  root.onkeydown = (event) => {
    if (event.key === "Delete" || event.key === "Backspace") remove();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    report({ dx: hunter.dx + ARROWS[event.key][0], dy: hunter.dy - ARROWS[event.key][1] });
  };
  return {
    root,
    /** @param {Hunter} latest */
    show(latest) {
      hunter = latest;
      const ariaLabel = `${spoken(hunter.kind)} hunter at ${hunter.dx.toFixed(1)}, ${hunter.dy.toFixed(1)}, alert`;
      set(root, { value: String(hunter.id), textContent: spoken(hunter.kind), ariaLabel });
      light(root, hunter.alert);
      if (!dragged) placeAt(root, [hunter.dx, hunter.dy]);
    },
  };
}

/** @type {(app: Console) => Panel} */
export function radarPanel(app) {
  const cave = () => /** @type {Cave} */ (app.state().packs.cave);
  const isLive = () => ["running", "paused"].includes(cave().run);
  const isWanted = () => Boolean(cave() && (cave().used || app.showsBuiltIns()));

  /** @param {string} kind */
  function addHunter(kind) {
    const angle = GOLDEN_ANGLE * (cave().hunters.length + 1);
    const spot = [Math.sin(angle), -Math.cos(angle)].map((share) => Math.round(NEW_HUNTER_TILES * share));
    app.send("/hunter", `console-${Math.random().toString(36).slice(2, 8)}`, kind, ...spot, 0);
  }

  const blips = keyed(byId("hunters"), () => hunterBlip(app));
  const kinds = keyed(byId("hunter-kinds"), (kind) =>
    Object.assign(namedButton("key add", kind, () => addHunter(kind)), { ariaLabel: `Add a hunter: ${spoken(kind)}` }),
  );
  const ambiences = keyed(byId("ambiences"), (name) =>
    namedButton("key", name, () =>
      isLive() && cave().ambience === name ? app.send("/ambience/stop") : app.send("/ambience/start", name),
    ),
  );

  const pingAround = () => app.send("/ping/walls", -3, 0, 0, -6, 9, 0);
  shortcut("g", () => isWanted() && pingAround());
  byId("scope").onclick = (/** @type {MouseEvent} */ event) => {
    if (event.detail === 0) return pingAround();
    const wall = tilesAt(event);
    app.send("/ping/walls", ...wall);
    const delay = (1000 * Math.hypot(...wall)) / cave().tiles_per_second;
    placeAt(flash("wall", { opacity: [1, 0] }, { delay, duration: 1200 }), wall);
  };
  byId("new-run").onclick = () => app.send("/ambience/start", cave().ambience ?? cave().default_ambience);
  byId("death").onclick = () => app.send("/death");
  byId("flashlight").onclick = () => app.send("/flashlight", Number(!cave().flashlight));

  return {
    id: "cave",
    parts: ["packs", "project"],
    isWanted,
    draw({ project }) {
      if (!cave()) return;
      const { run, hunters, ambience, default_ambience, flashlight } = cave();
      const why = (run === "over" || run === "stopped") && STATES[run];
      const children = [...blips(hunters.map(({ id }) => JSON.stringify(id))).values()];
      for (const [index, hunter] of hunters.entries()) children[index].show(hunter);
      for (const key of kinds(app.names("hunters", () => !project.own.hunters.length)).values()) forbid(key, why);
      for (const [name, key] of ambiences(app.names("ambiences", (name) => [ambience, default_ambience].includes(name)))) {
        light(key, isLive() && name === ambience);
      }
      light(byId("flashlight"), flashlight);
      forbid(byId("death"), why);
      byId("new-run").hidden = !why;
      byId("cave").dataset.run = run;
      show("cave-state", STATES[run]);
    },
    hear(event) {
      if (event.type !== "sound" || app.client.now() - event.heardAt > 1 || !byId("radar").checkVisibility()) return;
      if (event.name !== app.state()?.packs.cave?.ping) return;
      flash("wave", { scale: [0, 1], opacity: [1, 0.2] }, { duration: (1000 * RADIUS_TILES) / cave().tiles_per_second });
    },
  };
}
