/** Drive a Beatwell server from a browser game, and use its beat as the game's clock. */

import { POLL_SECONDS, State } from "./clock.js";
import { Commands } from "./commands.js";
import { Connection } from "./connection.js";
import { Emitter } from "./emitters.js";
import { ServerError } from "./errors.js";
import { Listener } from "./listener.js";
import { encode } from "./osc.js";
import { Outbox } from "./outbox.js";
import { Queries } from "./queries.js";

export { BeatClock, State } from "./clock.js";
export { Commands } from "./commands.js";
export { BeatwellError, NoServerError, ServerError } from "./errors.js";

export const TICKS_PER_BEAT = 24;
const TICK_SLACK = 1e-4; // a float32 fraction can fall just short of its tick
const STEP_PIECE_SECONDS = 0.25; // an event that a timer causes is timed no finer
const STEPPED_SLACK_SECONDS = 1e-4; // so that rounding cannot hold back an event on the very end of a step
const CHART_BEATS = 16; // the most that the server gives at once

const argsOf = (replies, address) => replies.filter((each) => each.address === address).map(({ args }) => args);

/**
 * It may be made before the server is up, and outlives a restart. Either way it gives the server the game's
 * state, unless `restores` is false. The commands of one frame or handler go as one bundle.
 * A query is a promise, which rejects with ServerError if refused, and NoServerError if unanswered.
 * With `stepped`, for tests against `serve --output stepped`, its time begins at 0 and moves only in `step`.
 */
export class Client extends Commands {
  #connection;
  #listener;
  #queries;
  #outbox;
  #emitters = new Set();
  #polling;
  #ticking = { run: undefined, next: 0 };
  #steppedSeconds; // undefined in real time

  /** @param {{port?: number, host?: string, url?: string, timeoutSeconds?: number, restores?: boolean, stepped?: boolean}} options */
  constructor({ port = 9000, host = "127.0.0.1", url, stepped = false, timeoutSeconds = stepped ? 30 : 2, restores = true } = {}) {
    super((address, args) => this.#outbox.send(address, args));
    if (stepped) this.#steppedSeconds = 0;
    this.#outbox = new Outbox(
      (packet) => this.#connection.talk(packet),
      () => this.now(),
      () => this.#emitters.forEach((emitter) => emitter.placePlays()),
    );
    this.timeoutSeconds = timeoutSeconds;
    const authority = `${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${port}`;
    this.#connection = new Connection(String(url ?? `ws://${authority}/`).replace(/^http/, "ws"), {
      listening: () => this.#listener.greet(),
      heard: (message) => this.#listener.take(message, this.now()),
      answered: (message) =>
        message.address === "/event/miss" ? this.#listener.take(message, this.now()) : this.#queries.take(message),
      lost: () => {
        this.#listener.lose(this.now());
        this.#queries.abandon();
      },
    });
    this.#listener = new Listener(this.#connection, timeoutSeconds, this.#outbox, restores, stepped);
    this.#queries = new Queries(this.#connection);
    this.#polling = setInterval(() => this.#listener.poll(this.now()), POLL_SECONDS * 1000);
  }

  /** Whether the server has answered within the timeout. */
  get connected() {
    return this.#listener.connected === true;
  }

  /** Resolves once connected, or rejects with NoServerError. `Infinity` waits for as long as it takes. */
  async waitForServer(timeoutSeconds = this.timeoutSeconds) {
    const deadline = performance.now() + 1000 * timeoutSeconds;
    while (!this.connected) {
      if (performance.now() > deadline || !this.#polling) throw this.#connection.silence();
      await new Promise((resolve) => setTimeout(resolve, POLL_SECONDS * 1000));
    }
  }

  /** The time in seconds, on the clock of each event's `heardAt`. */
  now() {
    return this.#steppedSeconds ?? performance.now() / 1000;
  }

  /** The heard beat with its tempo, state and run. Never waits for the network. */
  position() {
    const { clock, polled } = this.#listener;
    if (polled) return { ...polled };
    return { beat: clock.beat(this.now()), bpm: clock.bpm, state: clock.state, run: clock.run };
  }

  /** The heard beat: smooth, and never backwards within a run. It runs on if the server goes. */
  beat() {
    return this.position().beat;
  }

  /** Yields the beat of each 1/24-beat step since the last call. Within a run none is skipped or repeated. */
  *ticks() {
    const { beat, state, run } = this.position();
    const { restarts, runStart, runEnd } = this.#listener;
    const endTick = () =>
      this.#ticking.run === `${restarts}:${runEnd?.run}` ? runEnd.beat * TICKS_PER_BEAT - TICK_SLACK : Infinity;
    if (this.#ticking.run !== `${restarts}:${run}`) {
      if (endTick() < Infinity) yield* this.#ticksBefore(endTick());
      if (state === State.STOPPED) return;
      const first = runStart?.run === run ? runStart.beat : beat;
      this.#ticking = { run: `${restarts}:${run}`, next: Math.ceil(first * TICKS_PER_BEAT - TICK_SLACK) + 0 };
    }
    yield* this.#ticksBefore(Math.min(beat * TICKS_PER_BEAT + TICK_SLACK, endTick()));
  }

  *#ticksBefore(tick) {
    while (this.#ticking.next < tick) yield this.#ticking.next++ / TICKS_PER_BEAT;
  }

  /** The events heard since the last call, in order, and those due within `aheadSeconds`. */
  events(aheadSeconds = 0) {
    const slack = this.#steppedSeconds === undefined ? 0 : STEPPED_SLACK_SECONDS;
    const events = this.#listener.agenda.take(this.now() + aheadSeconds + slack);
    const { state } = this.#outbox;
    for (const event of events) if (event.type === "emitter") state.onFinished(event.id);
    if (this.#listener.connected !== false) return events;
    return [...events, ...state.giveUp().map((id) => ({ type: "emitter", id, heardAt: this.now() }))];
  }

  /** A thing that makes sounds. `locate` gives its owner's [x, y] or [x, y, z], which are its `position` by default. */
  emitter(owner, locate = (thing) => thing.position, id = undefined) {
    const emitter = new Emitter(this, owner, locate, id, (ended) => this.#emitters.delete(ended));
    this.#emitters.add(emitter);
    return emitter;
  }

  /** Call it in each frame. It sends the place of each owner that has moved, about 30 times a second. */
  updateEmitters() {
    const now = this.now();
    for (const emitter of this.#emitters) emitter.follow(now);
  }

  /** The commands that `fill` gives act together: now, or so as to be heard at a time like `Date.now() / 1000`. */
  bundle(fill, unixSeconds) {
    const commands = [];
    fill(new Commands((address, args) => commands.push([address, args])));
    this.#outbox.sendBundle(commands, unixSeconds);
  }

  /** A tap to a calibration click. After enough of them comes a `calibrated` or an `error` event. */
  tap(ageSeconds = 0) {
    this.#outbox.flush();
    this.#connection.listen(encode("/calibrate/tap", [ageSeconds + this.#listener.clock.oneWaySeconds]));
  }

  /** Sends any message, and resolves with what the server answers at once, as `{address, args}` each. */
  ask(address, ...args) {
    this.#outbox.flush(); // a query sees the commands before it
    return this.#queries.ask(address, args, this.timeoutSeconds);
  }

  /**
   * Resolves when every command so far is applied, and shows in `position()` and `events()` if it is heard.
   * Rejects if any was refused since the last call.
   */
  async sync() {
    await this.#whole("/synced", "/sync");
    await this.#listener.catchUp(this.now());
    const refusals = this.#queries.takeRefusals();
    if (refusals.length) throw new ServerError(refusals.join("\n"));
  }

  /** Moves time on, in a server with `--output stepped`. A stepped client also rejects as `sync` does. */
  async step(seconds) {
    if (this.#steppedSeconds === undefined) return this.#step(seconds);
    if (!(Number.isFinite(seconds) && seconds >= 0)) throw new RangeError(`Time moves by 0 seconds or more, not ${seconds}`);
    await this.sync(); // the events of the commands so far count from before the step
    for (let left = seconds; left > 0; left -= STEP_PIECE_SECONDS) {
      const piece = Math.min(left, STEP_PIECE_SECONDS);
      this.#steppedSeconds += piece;
      await this.#step(piece);
      await this.#listener.catchUp(this.now());
    }
  }

  async #step(seconds) {
    this.#outbox.flush();
    await this.#queries.ask("/step", [seconds], this.timeoutSeconds + Math.max(0, seconds));
  }

  /** The heard beat, straight from the server. */
  async poll() {
    const [, whole, fraction, bpm, state, run] = await this.#one("/beat", "/beat/poll");
    return { beat: whole + fraction, bpm, state, run };
  }

  /** Judges a press against the nearest multiple of the grid, or with 0 the nearest lead note. */
  async hit(ageSeconds = 0, gridBeats = 1) {
    const age = ageSeconds + this.#listener.clock.oneWaySeconds;
    const [, whole, fraction, errorMs, grade] = await this.#one("/judged", "/hit", 0, age, gridBeats);
    return { beat: whole + fraction, errorMs, grade };
  }

  /** Takes this client's earliest unhit note of that part and pitch or lane, or with -1 of any. */
  hitNote(part, midi = -1, ageSeconds = 0) {
    return this.#judged("/hit/note", part, midi, ageSeconds);
  }

  /** Judges the end of the note that is held there. */
  hitRelease(part, midi = -1, ageSeconds = 0) {
    return this.#judged("/hit/release", part, midi, ageSeconds);
  }

  /** While on, each note of that part that is let pass is a miss in the score, and a `miss` event. */
  judge(part, on = true) {
    this.send("/judge", part, on);
  }

  /** The run so far: `grades`, `streak`, `best_streak`, `mean_ms`, `spread_ms` and more. */
  async score() {
    return JSON.parse((await this.#one("/score/json", "/score"))[0]);
  }

  async status() {
    return JSON.parse((await this.#one("/status/json", "/status"))[0]);
  }

  async identify() {
    const [instance, version] = await this.#one("/identity", "/identify");
    return { instance, version };
  }

  /** A Map from each name to its id or null, for a kind that /list takes, such as "sounds" or "buses". */
  async names(kind) {
    const items = argsOf(await this.#whole("/listed/end", "/list", kind), "/listed/item");
    return new Map(items.map(([id, name]) => [name, id < 0 ? null : id]));
  }

  /**
   * `zones` is a Map from the beat at which each terrain of the track's own plan begins. A track with a chart
   * also has `title`, `artist`, `seconds`, `offsetSeconds`, `previewSeconds`, `previewBeat` and `parts`.
   */
  async track(nameOrId) {
    const replies = await this.#whole("/track/end", "/track", nameOrId);
    const [[id, bpm, bars, rootMidi, easiest, hardest, name]] = argsOf(replies, "/track/info");
    const zones = argsOf(replies, "/track/zone").map(([whole, fraction, terrain]) => [whole + fraction, terrain]);
    const track = { id, bpm, bars, rootMidi, easiest, hardest, name, zones: new Map(zones) };
    const [song] = argsOf(replies, "/track/song");
    if (!song) return track;
    const [[seconds, offsetSeconds, previewSeconds, previewBeat, title], [[artist]]] = [song, argsOf(replies, "/track/artist")];
    const parts = argsOf(replies, "/track/part").map(([level, lanes, notes, name]) => ({ level, lanes, notes, name }));
    return { ...track, seconds, offsetSeconds, previewSeconds, previewBeat, title, artist, parts };
  }

  /** Maps of each bpm, each stop's seconds and each [upper, lower] by its beat, and of each section's beat. */
  async trackMap(nameOrId) {
    const replies = await this.#whole("/map/end", "/track/map", nameOrId);
    const groups = (address, size) =>
      argsOf(replies, address).flat().flatMap((_, at, all) => (at % size ? [] : [all.slice(at, at + size)]));
    const [, endWhole, endFraction] = replies.at(-1).args;
    return {
      tempos: new Map(groups("/map/tempos", 3).map(([whole, fraction, bpm]) => [whole + fraction, bpm])),
      stops: new Map(groups("/map/stops", 3).map(([whole, fraction, seconds]) => [whole + fraction, seconds])),
      meters: new Map(groups("/map/meters", 4).map(([whole, fraction, ...meter]) => [whole + fraction, meter])),
      sections: new Map(groups("/map/section", 3).map(([whole, fraction, name]) => [name, whole + fraction])),
      endBeat: endWhole + endFraction,
    };
  }

  /** The notes up to but not including `toBeat`, over any span. With no track, those about to be played. */
  async chart(fromBeat, toBeat, track = 0) {
    const notes = [];
    let from = fromBeat;
    do {
      const replies = await this.#whole("/chart/end", "/chart", from, Math.min(from + CHART_BEATS, toBeat), track);
      for (const [whole, fraction, midi, lengthBeats, part] of argsOf(replies, "/chart/note")) {
        notes.push({ beat: whole + fraction, midi, lengthBeats, part });
      }
    } while ((from += CHART_BEATS) < toBeat);
    return notes;
  }

  close() {
    for (const emitter of this.#emitters) emitter.remove();
    this.#outbox.flush();
    this.#polling = clearInterval(this.#polling);
    this.#connection.close();
    this.#listener.stop();
    this.#queries.abandon();
  }

  async #one(reply, address, ...args) {
    return (await this.#whole(reply, address, ...args)).at(-1).args;
  }

  async #judged(address, part, midi, ageSeconds) {
    const age = ageSeconds + this.#listener.clock.oneWaySeconds;
    const [, whole, fraction, errorMs, grade] = await this.#one("/judged", address, part, midi, 0, age);
    return { beat: whole + fraction, errorMs, grade };
  }

  /** The server drops the replies that pass its rate limit. */
  async #whole(lastReply, address, ...args) {
    const replies = await this.ask(address, ...args);
    if (replies.at(-1)?.address !== lastReply) throw this.#connection.silence();
    return replies;
  }
}
