/** A cave played by sonar. The game says only where walls and hunters are; the server makes all the sound. */

import { Client } from "../client/beatwell.js";
import { byId, eachFrame, freshContext, light, onKeys, onStrike, show, showLink } from "../page.js";
import { SIZE, STEPS, distance, find, inSight, isRock, neighbours, offset, plus, stepToward } from "./cavern.js";

const WAVE_TILES_PER_SECOND = 14;
const AFTERGLOW_SECONDS = 4;
const LIGHT_TILES = 3.5;
const EARSHOT_TILES = 7;
const ALERT_SECONDS = 4;
const STRIDE_SECONDS = { player: 0.12, patrol: 0.9, alert: 0.45 };
const EXIT = find(">");

const client = new Client({ url: location.origin });
let game = newGame();

function newGame() {
  const hunter = (kind, letter) => ({ kind, place: find(letter), movesAt: 0, calmAt: 0 });
  const hunters = [hunter("ear", "e"), hunter("eye", "y")];
  return { player: find("@"), view: inSight(find("@")), hunters, pings: [], isLit: true, movesAt: 0, isOn: false };
}

function start() {
  game = { ...newGame(), isOn: true };
  client.startAmbience();
  show("news", "");
  byId("ping").focus();
}

function end(news) {
  game.isOn = false;
  show("news", news);
  byId("start").focus();
}

function walk(step) {
  const to = plus(game.player, step);
  if (!game.isOn || isRock(to) || client.now() < game.movesAt) return;
  Object.assign(game, { player: to, view: inSight(to), movesAt: client.now() + STRIDE_SECONDS.player });
  client.play("footstep");
  if (distance(to, EXIT) === 0) {
    client.stopAmbience();
    end("Daylight. You are out.");
  }
  checkCaught();
}

function ping() {
  if (!game.isOn) return;
  const { player, view, hunters } = game;
  client.pingWalls(view.filter(isRock).map((wall) => offset(player, wall)));
  game.pings = [...game.pings.slice(-7), { at: client.now(), from: player, view }];
  for (const hunter of hunters) {
    if (hunter.kind === "ear" && distance(player, hunter.place) <= EARSHOT_TILES) alarm(hunter);
  }
}

function switchLight() {
  if (game.isOn) client.setFlashlight((game.isLit = !game.isLit));
}

function alarm(hunter) {
  Object.assign(hunter, { goal: game.player, calmAt: client.now() + ALERT_SECONDS });
}

function checkCaught() {
  const killer = game.hunters.find((hunter) => distance(hunter.place, game.player) === 0);
  if (!game.isOn || !killer) return;
  client.death();
  end(`The ${killer.kind} found you.`);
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
    client.setHunter(id, hunter.kind, ...offset(game.player, hunter.place), isAlert);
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
  for (const { place } of game.hunters) circle(place, 0.34, "#ff6a5c", tiles.get(String(place))?.level ?? 0);
}

const keys = { " ": ping, f: switchLight };
for (const [name, letter] of Object.entries({ up: "w", left: "a", down: "s", right: "d" })) {
  keys[letter] = keys[`arrow${name}`] = () => walk(STEPS[name]);
  onStrike(byId(name), keys[letter]);
}
onKeys(keys, { repeats: Object.keys(keys).slice(2) });
onStrike(byId("ping"), ping);
onStrike(byId("view"), ping);
byId("flashlight").onclick = switchLight;
byId("start").onclick = start;
addEventListener("pagehide", () => game.isOn && client.stopAmbience());

eachFrame(() => {
  for (const event of client.events()) if (event.type === "disconnected" && game.isOn) end("The server has gone.");
  showLink(client);
  byId("start").disabled = !client.connected;
  light(byId("flashlight"), game.isLit);
  if (game.isOn) hunt(client.now());
  draw(client.now());
});
