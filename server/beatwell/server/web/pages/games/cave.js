/** A cave played by sonar. The game says only where walls and hunters are; the server makes all the sound. */

import { byId, freshContext, light, onKeys, onStrike } from "../page.js";
import { SIZE, STEPS, distance, find, inSight, isRock, neighbours, offset, plus, stepToward } from "./cavern.js";
import { Session, client } from "./session.js";
import { steer } from "./steering.js";

const WAVE_TILES_PER_SECOND = 14;
const AFTERGLOW_SECONDS = 4;
const LIGHT_TILES = 3.5;
const EARSHOT_TILES = 7;
const ALERT_SECONDS = 4;
const STRIDE_SECONDS = { player: 0.12, patrol: 0.9, alert: 0.45 };
const ENDING_SECONDS = 3;
const EXIT = find(">");

let game = newGame();
let hasHeadphones = false;
const session = new Session(
  {
    begin,
    play,
    hold: () => client.pauseAmbience(),
    silence: () => client.stopAmbience(),
    sign: ({ packs }) => packs.cave?.run,
    loss,
    frame,
    parts: ["mix"],
    follow: ({ mix }) => {
      hasHeadphones = Boolean(mix?.headphones);
    },
  },
  byId("ping"),
);
const walkOn = steer((direction) => walk(STEPS[direction]));

function newGame() {
  const hunter = (kind, letter) => ({ kind, place: find(letter), movesAt: 0, calmAt: 0 });
  const hunters = [hunter("ear", "e"), hunter("eye", "y")];
  return { player: find("@"), view: inSight(find("@")), hunters, pings: [], isLit: true, movesAt: 0 };
}

/** To the right and ahead, which is up the screen. */
function fromPlayer(place) {
  const [right, down] = offset(game.player, place);
  return [right, -down];
}

function begin() {
  if (!session.packs.cave) throw new Error("This project has no cave. Add `packs: [cave]` to one of its files.");
  game = newGame();
}

function play() {
  client.startAmbience();
  client.setFlashlight(game.isLit);
  game.hunters.forEach((hunter, id) => client.setHunter(id, hunter.kind, ...fromPlayer(hunter.place), false));
}

/** A run that another client starts has none of this game's hunters. */
function loss({ ambience, hunters }) {
  if (!ambience) return "The cave's sound was stopped.";
  return !session.isPlaying && !hunters && "Another client has taken the cave.";
}

function walk(step) {
  const to = plus(game.player, step);
  if (!session.isPlaying || isRock(to) || session.now() < game.movesAt) return;
  Object.assign(game, { player: to, view: inSight(to), movesAt: session.now() + STRIDE_SECONDS.player });
  client.play("footstep");
  if (distance(to, EXIT) === 0) {
    client.stopAmbience();
    session.end("Daylight. You are out.", ENDING_SECONDS);
  }
  checkCaught();
}

function ping() {
  if (!session.isPlaying) return;
  const { player, view, hunters } = game;
  client.pingWalls(view.filter(isRock).map(fromPlayer));
  game.pings = [...game.pings.slice(-7), { at: session.now(), from: player, view }];
  for (const hunter of hunters) {
    if (hunter.kind === "ear" && distance(player, hunter.place) <= EARSHOT_TILES) alarm(hunter);
  }
}

function switchLight() {
  if (session.isPlaying) client.setFlashlight((game.isLit = !game.isLit));
}

function switchHeadphones() {
  hasHeadphones = !hasHeadphones;
  client.setHeadphones(hasHeadphones);
}

function alarm(hunter) {
  Object.assign(hunter, { goal: game.player, calmAt: session.now() + ALERT_SECONDS });
}

function checkCaught() {
  const killer = game.hunters.find((hunter) => distance(hunter.place, game.player) === 0);
  if (!session.isPlaying || !killer) return;
  client.death();
  session.end(`The ${killer.kind} found you.`, ENDING_SECONDS);
}

function hunt(now) {
  game.hunters.forEach((hunter, id) => {
    const seesLight = game.isLit && game.view.some((place) => distance(place, hunter.place) === 0);
    if (hunter.kind === "eye" && seesLight) alarm(hunter);
    const isAlert = now < hunter.calmAt;
    if (now >= hunter.movesAt) {
      const ways = neighbours(hunter.place);
      hunter.place = isAlert ? stepToward(hunter.place, hunter.goal) : ways[Math.floor(Math.random() * ways.length)];
      hunter.movesAt = now + STRIDE_SECONDS[isAlert ? "alert" : "patrol"];
    }
    client.setHunter(id, hunter.kind, ...fromPlayer(hunter.place), isAlert);
  });
  checkCaught();
}

/** How bright each tile is, by the flashlight and by the pings that have passed over it. */
function brightness(now) {
  const tiles = new Map();
  const shine = (place, level) => {
    if (level > (tiles.get(String(place))?.level ?? 0)) tiles.set(String(place), { place, level });
  };
  for (const place of game.isLit ? game.view : []) shine(place, 1 - distance(game.player, place) / LIGHT_TILES);
  for (const { at, from, view } of game.pings) {
    for (const place of view) {
      const sinceSeconds = now - at - distance(from, place) / WAVE_TILES_PER_SECOND;
      if (sinceSeconds >= 0) shine(place, 1 - sinceSeconds / AFTERGLOW_SECONDS);
    }
  }
  return tiles;
}

function draw(now) {
  const { context, width, height } = freshContext(byId("view"));
  const scale = Math.min(width / SIZE[0], (height - 30) / SIZE[1]);
  context.translate((width - scale * (SIZE[0] - 1)) / 2, (height - 30 - scale * (SIZE[1] - 1)) / 2);
  context.scale(scale, scale);
  const circle = (place, radius, colour, alpha, paint = "fill") => {
    Object.assign(context, { fillStyle: colour, strokeStyle: colour, globalAlpha: alpha, lineWidth: 0.07 });
    context.beginPath();
    context.arc(...place, radius, 0, 2 * Math.PI);
    context[paint]();
  };
  const tiles = brightness(now);
  for (const { place, level } of tiles.values()) {
    Object.assign(context, { fillStyle: "#4be39a", globalAlpha: level * (isRock(place) ? 0.75 : 0.09) });
    context.fillRect(place[0] - 0.46, place[1] - 0.46, 0.92, 0.92);
  }
  for (const { at, from } of game.pings.filter((each) => now - each.at < 1)) {
    circle(from, (now - at) * WAVE_TILES_PER_SECOND, "#4be39a", 1 - (now - at), "stroke");
  }
  circle(EXIT, 0.3, "#4fc3ff", 0.8, "stroke");
  circle(game.player, 0.26, "#ffb03a", 1);
  for (const { kind, place } of game.hunters) {
    const level = tiles.get(String(place))?.level ?? 0;
    if (kind === "eye") {
      circle(place, 0.38, "#bd9bff", level, "stroke");
      circle(place, 0.22, "#bd9bff", level);
    } else {
      Object.assign(context, { fillStyle: "#ff6a5c", globalAlpha: level });
      context.fill(new Path2D(`M${place} m0 -0.4 l0.4 0.75 h-0.8`));
    }
  }
}

function frame() {
  walkOn();
  if (session.isPlaying) hunt(session.now());
  light(byId("flashlight"), game.isLit);
  light(byId("headphones"), hasHeadphones);
  draw(session.now());
}

onKeys({ " ": ping, f: switchLight, h: switchHeadphones });
onStrike(byId("ping"), ping);
onStrike(byId("view"), ping);
byId("flashlight").onclick = switchLight;
byId("headphones").onclick = switchHeadphones;
