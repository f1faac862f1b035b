/** A rhythm runner. The course comes from /track and /chart, the beat is its clock, and /hit scores it. */

import { Client, State } from "../client/beatwell.js";
import {
  ageSeconds, byId, eachFrame, element, freshContext, onKeys, onStrike, playableTracks, show, showLink, spoken,
} from "../page.js";

const COUNT_IN_BEATS = 4;
const POINTS = { perfect: 300, good: 200, ok: 100 };
const FEVER_STREAK = 8;
const JUMP_BEATS = 0.6;
const COLOURS = { field: "#4be39a", burrow: "#ffb03a", sea: "#4fc3ff", mountain: "#bd9bff" };

const client = new Client({ url: location.origin });
const report = (error) => show("news", error.message);
let game;

/** A spike for the lead's notes that fall on a beat, closer together as the track gets harder. */
async function buildCourse(name) {
  const track = await client.track(name);
  const endBeat = 4 * track.bars;
  const spikes = [];
  for (const { beat, midi, part } of await client.chart(0, endBeat, name)) {
    const difficulty = track.easiest + ((track.hardest - track.easiest) * beat) / endBeat;
    const gapBeats = difficulty < 0.3 ? 2 : 1;
    const hasRoom = beat - (spikes.at(-1)?.beat ?? -Infinity) >= gapBeats;
    if (part === "lead" && Number.isInteger(beat) && hasRoom) spikes.push({ beat, rise: midi - track.rootMidi });
  }
  return { endBeat, spikes, zones: [...track.zones] };
}

async function start() {
  const name = byId("tracks").value;
  const course = await buildCourse(name);
  game = { ...course, score: 0, streak: 0, jumpBeat: -Infinity, oldRun: (await client.poll()).run };
  client.start(name, -COUNT_IN_BEATS);
  show("news", "Get ready");
  byId("jump").focus();
}

function finish(news) {
  game.isOver = true;
  show("news", news);
}

const isRunning = () => game && !game.isOver && client.position().run !== game.oldRun;

function setStreak(streak) {
  if (streak >= FEVER_STREAK !== game.streak >= FEVER_STREAK) client.setFever(streak >= FEVER_STREAK);
  game.streak = streak;
}

async function jump(press) {
  if (!isRunning()) return;
  game.jumpBeat = client.beat();
  const { beat, errorMs, grade } = await client.hit(ageSeconds(press));
  const spike = game.spikes.find((each) => each.beat === beat && !each.grade);
  if (!spike) return setStreak(0);
  spike.grade = grade;
  game.score += POINTS[grade] ?? 0;
  setStreak(grade === "miss" ? 0 : game.streak + 1);
  show("news", `${grade}: ${Math.abs(errorMs).toFixed(0)} ms ${errorMs < 0 ? "early" : "late"}`);
}

function advance(beat) {
  for (const spike of game.spikes.filter((each) => !each.grade && each.beat < beat - 0.5)) {
    spike.grade = "miss";
    setStreak(0);
    show("news", "miss");
  }
  if (client.position().state === State.STOPPED) finish("The music was stopped.");
  else if (beat >= game.endBeat) {
    client.stop();
    const cleared = game.spikes.filter((spike) => spike.grade !== "miss").length;
    finish(`Finished: ${cleared} of ${game.spikes.length} spikes cleared.`);
  }
  show("score", game.score);
  show("streak", game.streak);
}

function draw(beat, { spikes = [], zones = [[0, "field"]], jumpBeat = -Infinity, streak = 0 } = {}) {
  const { context, width, height } = freshContext(byId("view"));
  const beatPixels = Math.max(70, width / 8);
  const ground = 0.68 * height;
  const xAt = (at) => 0.2 * width + (at - beat) * beatPixels;
  zones.forEach(([from, terrain], index) => {
    const left = index ? Math.max(0, xAt(from)) : 0;
    const colour = COLOURS[terrain] ?? "#e6e3dc";
    const soil = context.createLinearGradient(0, ground, 0, height);
    soil.addColorStop(0, `${colour}55`);
    soil.addColorStop(1, `${colour}00`);
    context.clearRect(left, 0, width, height);
    context.fillStyle = soil;
    context.fillRect(left, ground, width, height);
    Object.assign(context, { fillStyle: colour, font: "12px monospace" });
    context.fillRect(left, ground, width, 3);
    context.fillText(spoken(terrain).toUpperCase(), left + 14, ground + 24);
  });
  for (let line = Math.floor(beat) - 3; xAt(line) < width; line++) {
    context.fillStyle = line % 4 ? "#ffffff0c" : "#ffffff26";
    context.fillRect(xAt(line), 40, 1, ground - 40);
  }
  for (const { beat: at, rise, grade } of spikes) {
    const x = xAt(at + JUMP_BEATS / 2); // under the top of a jump that starts on the note
    context.fillStyle = grade === "miss" ? "#ff6a5c" : grade ? "#4be39a" : "#e6e3dc";
    context.fillRect(xAt(at) - 1, ground - 6, 3, 15); // where to take off
    context.fill(new Path2D(`M${x - 11} ${ground} l11 ${-Math.min(52, Math.max(18, 16 + 1.5 * rise))} L${x + 11} ${ground}`));
  }
  const air = Math.min(1, Math.max(0, (beat - jumpBeat) / JUMP_BEATS));
  context.save();
  context.translate(xAt(beat), ground - 13 - 340 * air * (1 - air));
  context.rotate((air * Math.PI) / 2);
  context.fillStyle = context.shadowColor = streak >= FEVER_STREAK ? "#ff6a5c" : "#ffb03a";
  context.shadowBlur = 18;
  context.fillRect(-13, -13, 26, 26);
  context.restore();
}

async function listTracks() {
  const option = (name) => element("option", { value: name }, spoken(name));
  byId("tracks").replaceChildren(...Array.from(await playableTracks(client), option));
}

const onJump = (press) => jump(press).catch(report);
byId("start").onclick = () => start().catch(report);
onStrike(byId("jump"), onJump);
onStrike(byId("view"), onJump);
onKeys({ " ": onJump, arrowup: onJump });
addEventListener("pagehide", () => isRunning() && client.stop());

eachFrame(() => {
  for (const event of client.events()) {
    if (event.type === "connected") listTracks().catch(report);
    if (event.type === "disconnected" && game && !game.isOver) finish("The server has gone.");
  }
  showLink(client);
  byId("start").disabled = !client.connected || !byId("tracks").value;
  if (isRunning()) advance((game.beat = client.beat()));
  draw(game?.beat ?? -COUNT_IN_BEATS, game);
});
