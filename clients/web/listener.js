import { Agenda } from "./agenda.js";
import { BeatClock, POLL_SECONDS, State } from "./clock.js";
import { encode } from "./osc.js";

const POLLS_PER_SUBSCRIBE = 20;
const POLLS_REMEMBERED = 64;
const TOKENS = 1 << 24;
const FRAME_DOUBT_SECONDS = 0.02; // a message waits for the game to finish its frame

/** From a message's arguments to the event and its delay in seconds. */
const EVENTS = {
  "/event/beat": (beat, delay) => [{ type: "beat", beat }, delay],
  "/event/transport": (whole, fraction, bpm, state, run, delay) => [
    { type: "transport", beat: whole + fraction, bpm, state, run },
    delay,
  ],
  "/event/terrain": (delay, name) => [{ type: "terrain", name }, delay],
  "/event/sound": (delay, pan, gain, name) => [{ type: "sound", name, pan, gain }, delay],
  "/event/void": (delay, pan, gain, name) => [{ type: "void", name, pan, gain }, delay],
  "/event/bar": (bar, beats, delay) => [{ type: "bar", bar, beats }, delay],
  "/event/section": (delay, name) => [{ type: "section", name }, delay],
  "/event/emitter": (delay, id) => [{ type: "emitter", id }, delay],
  "/event/line": (delay, seconds, name) => [{ type: "line", name, seconds }, delay],
  "/event/miss": (whole, fraction, midi, part) => [{ type: "miss", beat: whole + fraction, midi, part }, 0],
  "/event/end": (delay) => [{ type: "end" }, delay],
  "/event/cancel": (delay) => [{ type: "cancel" }, delay],
  "/calibrated": (latencyMs, spreadMs) => [{ type: "calibrated", latencyMs, spreadMs }, 0],
  "/error": (text) => [{ type: "error", text }, 0],
};

/** Follows one server: polls it, stays subscribed, and notices when it goes or restarts. */
export class Listener {
  clock = new BeatClock();
  agenda = new Agenda();
  /** undefined until the server has first answered, or failed to */
  connected;
  runStart;
  /** The run that ends by itself, as at the end of a loop, and its last beat */
  runEnd;
  restarts = 0;
  /** Of a stepped server: its last answer, which is exact, since its time stands still between steps */
  polled;
  #isStepped;
  #connection;
  #outbox;
  #restores;
  #lastBeat = null; // that of the server before a restart, or null if its music had stopped
  #patiencePolls;
  #instance;
  #restarted = false;
  #token = 0;
  #polls = 0;
  #sentAt = new Map();
  #unanswered = 0;
  #catchingUp = [];

  constructor(connection, timeoutSeconds, outbox, restores, isStepped) {
    this.#isStepped = isStepped;
    this.#connection = connection;
    this.#outbox = outbox;
    this.#restores = restores;
    this.#patiencePolls = Math.max(2, Math.round(timeoutSeconds / POLL_SECONDS));
  }

  /** For each new socket. The identity comes first, so a new server's beat never meets the old clock. */
  greet() {
    this.#connection.listen(encode("/identify", []));
    this.#connection.listen(encode("/subscribe", []));
  }

  poll(now) {
    // Counted in polls, so that a hidden tab or a debugger does not blame the server.
    if (++this.#unanswered === this.#patiencePolls) this.lose(now);
    this.#sendPoll(now);
  }

  /** Resolves once all that the server has sent so far is taken in, or the server is lost. */
  catchUp(now) {
    this.#sendPoll(now);
    return new Promise((resolve) => this.#catchingUp.push({ since: this.#polls, resolve }));
  }

  #sendPoll(now) {
    this.#token = ++this.#polls % TOKENS;
    if (this.#token % POLLS_PER_SUBSCRIBE === 0) this.greet();
    this.#sentAt.delete((this.#token - POLLS_REMEMBERED + TOKENS) % TOKENS);
    this.#sentAt.set(this.#token, { sent: now, poll: this.#polls });
    this.#connection.listen(encode("/beat/poll", [this.#token]));
  }

  take({ address, args }, now) {
    if (address === "/identity") this.#meet(args[0], now);
    else if (address === "/event/turn") this.runEnd = { run: args[2], beat: args[0] + args[1] };
    else if (address === "/event/track") this.#outbox.state.track = args[1];
    else if (address === "/beat") this.#takePoll(now, ...args);
    else if (address in EVENTS) this.#takeEvent(now, ...EVENTS[address](...args));
  }

  /** Leaves nobody waiting for the server. */
  stop() {
    this.connected = false;
    this.#caughtUpTo(Infinity);
  }

  lose(now) {
    const isNews = this.connected !== false;
    this.stop();
    if (!isNews) return;
    this.agenda.add({ type: "disconnected", heardAt: now });
    console.warn(this.#connection.silence().message);
  }

  #caughtUpTo(poll) {
    while (this.#catchingUp[0]?.since <= poll) this.#catchingUp.shift().resolve();
  }

  #meet(instance, now) {
    if (this.#instance !== undefined && this.#instance !== instance) {
      this.restarts += 1;
      this.#restarted = true;
      const beat = this.clock.beat(now);
      this.#lastBeat = this.clock.state === State.STOPPED ? null : beat;
      this.clock.reset();
      this.runStart = this.runEnd = undefined;
      this.agenda.forgetAfter(now);
    }
    this.#instance = instance;
  }

  #takePoll(now, token, whole, fraction, bpm, state, run) {
    if (!this.#sentAt.has(token)) return;
    const { sent, poll } = this.#sentAt.get(token);
    if (this.#isStepped) {
      this.polled = { beat: whole + fraction, bpm, state, run };
      this.clock.reset();
    }
    this.clock.onPoll(this.#isStepped ? now : sent, now, whole + fraction, bpm, state, run);
    this.#unanswered = 0;
    this.#caughtUpTo(poll);
    if (!this.#connection.isOpen) return;
    if (!this.connected) this.#connect(now);
    this.#outbox.state.onPoll(sent, state ? whole + fraction : -Infinity);
  }

  #connect(now) {
    // Until it is first lost, the connection holds every command for the server.
    if (this.connected === false && this.#restores) {
      this.#outbox.tell(this.#outbox.state.restoring(now, this.#restarted, this.#lastBeat));
      this.#outbox.flush();
    }
    this.agenda.add({ type: "connected", restarted: this.#restarted, heardAt: now });
    this.connected = true;
    this.#restarted = false;
  }

  #takeEvent(now, fields, delaySeconds) {
    const { oneWaySeconds } = this.clock;
    const event = { ...fields, heardAt: now - oneWaySeconds + delaySeconds };
    if (event.type === "transport") {
      if (event.run > this.clock.run) this.runStart = event;
      this.clock.onTransport(now, event.beat, event.bpm, event.state, event.run, delaySeconds);
    }
    if (event.type === "error") {
      console.warn(`Beatwell: ${event.text}`);
      this.#outbox.tell(this.#outbox.state.onRefusal(event.text, now));
    }
    this.agenda.add(event, FRAME_DOUBT_SECONDS + 2 * oneWaySeconds);
  }
}
