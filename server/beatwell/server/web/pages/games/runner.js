/** A rhythm runner. The course comes from /track and /chart, the beat is its clock, and /hit scores it. */

import { State } from "../client/beatwell.js";
import { ageSeconds, byId, freshContext, onKeys, onStrike, show, spoken } from "../page.js";
import { Course } from "./course.js";
import { Session, client } from "./session.js";
import { onPick, showTracks, trackList } from "./tracks.js";

const COUNT_IN_BEATS = 4;
const FEVER_STREAK = 8;
const JUMP_BEATS = 0.6;
const GRACE_BEATS = 1; // after a pause or a seek, a spike this near is no miss
const UNSEEN_BEATS = 3; // between two frames: the page was not being drawn
const COLOURS = { field: "#4be39a", burrow: "#ffb03a", sea: "#4fc3ff", mountain: "#bd9bff" };

const newGame = (track, course) => ({ track, course, beat: -COUNT_IN_BEATS, goesOnAt: 0, jumpBeat: -Infinity });
let game = newGame("", new Course());
const session = new Session(
  {
    begin,
    play,
    hold: () => client.pause(),
    silence,
    sign: ({ transport }) => transport.track,
    loss: ({ track }) => Boolean(track) && track !== game.course.title && "Another track was started.",
    frame,
    forgive,
    follow: followProject,
  },
  byId("jump"),
);

async function begin() {
  const track = trackList.value;
  if (!track) throw new Error("This project has no tracks. Add one, or add `packs: [runner]`.");
  game = newGame(track, await Course.of(client, track));
}

/** `game.run` is the transport's run that the game follows. It has none until the server has answered. */
function play() {
  const turn = {};
  const goesOnAt = Math.max(game.goesOnAt, game.beat);
  Object.assign(game, { turn, run: undefined, isFever: false, goesOnAt, fairFrom: goesOnAt, beat: goesOnAt - COUNT_IN_BEATS });
  client.start(game.track, game.beat);
  client.setLoop();
  client.sync().then(
    () => game.turn === turn && (game.run = client.position().run),
    (error) => game.turn === turn && error.name === "ServerError" && session.end(error.message),
  );
}

function silence() {
  client.stop();
  if (session.packs.runner) client.setFever(false);
}

/** The spikes that passed unseen, or are too near to jump, are no misses. */
function rejoin(beat) {
  Object.assign(game, { beat, goesOnAt: Math.max(0, beat), fairFrom: beat + GRACE_BEATS });
}

function forgive(seconds) {
  game.beat = Math.max(-COUNT_IN_BEATS, game.beat - (seconds * client.position().bpm) / 60);
  game.course.forgive(game.beat - 1);
  game.run = undefined;
}

function followProject(state) {
  const isListed = showTracks(state).includes(game.track);
  if (!isListed && (session.isPlaying || session.phase === "paused")) {
    session.end(`The track ${spoken(game.track)} is no longer in the project. Choose one, and press Start.`);
  }
}

async function jump(press) {
  if (!session.isPlaying || game.run === undefined) return;
  const { course } = game;
  game.jumpBeat = client.beat();
  if (game.jumpBeat < game.goesOnAt - 0.5) return; // a jump in the count-in costs nothing
  const judged = await client.hit(ageSeconds(press)).catch(() => undefined); // the session tells of a lost server
  if (judged && session.isPlaying && course === game.course) session.news = course.jump(judged);
}

/** Another client has moved the transport. A seek is followed, and another track is left alone. */
async function lookAtNewRun(run) {
  const turn = (game.turn = {});
  game.run = undefined;
  if (!(await session.keepsSound()) || game.turn !== turn || !session.isPlaying) return;
  game.run = run;
  rejoin(client.beat());
}

function follow({ beat, state, run }) {
  const { course } = game;
  if (run === game.run && beat - game.beat > UNSEEN_BEATS) rejoin(beat);
  if (beat >= course.endBeat || (state === State.STOPPED && game.beat > course.endBeat - 1)) {
    course.miss(game.fairFrom, course.endBeat);
    session.end(`Finished: ${course.cleared.length} of ${course.faced.length} spikes cleared.`, 2);
    client.stop();
  } else if (state === State.STOPPED) {
    session.pause("The music was stopped.", true);
  } else if (run !== game.run) {
    lookAtNewRun(run).catch(() => session.pause("The server did not answer."));
  } else if (state === State.PAUSED) {
    session.pause("The music was paused.", true);
  } else {
    game.beat = beat;
    if (course.miss(game.fairFrom, beat - 0.5)) session.news = "miss";
    if (session.packs.runner && course.streak >= FEVER_STREAK !== game.isFever) client.setFever((game.isFever = !game.isFever));
  }
}

function frame() {
  const position = client.position();
  if (session.phase === "paused" && session.hasSound && position.run === game.run) {
    if (game.wasPaused && position.state === State.PLAYING) {
      rejoin(position.beat);
      session.goOn();
    }
    if (position.state === State.PAUSED) game.beat = position.beat;
  }
  game.wasPaused = position.state === State.PAUSED;
  if (session.isPlaying && game.run !== undefined) follow(position);
  show("count", session.isPlaying && game.beat < game.goesOnAt ? Math.ceil(game.goesOnAt - game.beat - 1e-3) || "" : "");
  show("score", game.course.score);
  show("streak", game.course.streak);
  draw(game);
}

function draw({ beat, jumpBeat, course: { spikes, zones, streak } }) {
  const { context, width, height } = freshContext(byId("view"));
  const beatPixels = Math.max(70, width / 8);
  const ground = 0.68 * height;
  const xAt = (at) => 0.2 * width + (at - beat) * beatPixels;
  (zones.length ? zones : [[0, ""]]).forEach(([from, terrain], index) => {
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

onPick(byId("start"));
onStrike(byId("jump"), jump);
onStrike(byId("view"), jump);
onKeys({ " ": jump, arrowup: jump });
