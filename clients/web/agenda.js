const MAX_EVENTS = 4096;
const REMEMBERED = 16;
const SOUNDS_REMEMBERED = 64;

/** Whether a cancel voids it. A sound is voided by a message of its own. */
const isMusic = ({ type }) => ["beat", "bar", "section", "terrain", "end"].includes(type);

const isSame = (a, b) => ["type", "beat", "bar", "name", "pan", "gain"].every((key) => a[key] === b[key]);

/**
 * Holds events until they are heard, and drops those that the server takes back. A cancel often falls on
 * an event's very frame, closer than the network can tell: such an event stays, and its second copy goes.
 */
export class Agenda {
  #waiting = [];
  #taken = []; // the latest of the music's that the game has had, in this run
  #takenSounds = [];
  #doubted = [];
  #cancel; // for the game, if it took events early that are now void
  #run;

  add(event, doubtSeconds = 0) {
    if (event.type === "void") {
      this.#voidSound({ ...event, type: "sound" });
      return;
    }
    if (event.type === "cancel") {
      this.#void(event.heardAt + doubtSeconds, event.heardAt);
      const isNear = (other) => other.heardAt >= event.heardAt - doubtSeconds;
      this.#doubted = [...this.#taken, ...this.#waiting.filter(isMusic)].filter(isNear);
      return;
    }
    if (event.type === "transport" && event.run !== this.#run) {
      if (this.#run !== undefined) this.#void(event.heardAt - doubtSeconds, event.heardAt);
      this.#beginRun(event.run);
    }
    const twinIndex = this.#doubted.findIndex((other) => isSame(event, other));
    if (twinIndex >= 0) {
      const [twin] = this.#doubted.splice(twinIndex, 1);
      if (["beat", "bar"].includes(event.type) || Math.abs(twin.heardAt - event.heardAt) <= 4 * doubtSeconds) return;
    }
    this.#waiting.splice(this.#countUntil(event.heardAt), 0, event);
    if (this.#waiting.length > MAX_EVENTS) this.#waiting.shift();
  }

  /** Removes and returns what is heard by then, in order. */
  take(until) {
    const due = this.#waiting.splice(0, this.#countUntil(until));
    this.#taken = [...this.#taken, ...due.filter(isMusic)].slice(-REMEMBERED);
    this.#takenSounds = [...this.#takenSounds, ...due.filter(({ type }) => type === "sound")].slice(-SOUNDS_REMEMBERED);
    if (this.#cancel) due.unshift(this.#cancel);
    this.#cancel = undefined;
    return due;
  }

  /** The server has restarted: what it promised will not sound. */
  forgetAfter(now) {
    this.#waiting.length = this.#countUntil(now);
    this.#beginRun(undefined);
  }

  #countUntil(time) {
    return this.#waiting.findLastIndex((event) => event.heardAt <= time) + 1;
  }

  #beginRun(run) {
    this.#run = run;
    this.#taken = [];
    this.#doubted = [];
  }

  /** One that the game has had is counted as the music's, for the cancel that follows to deal with. */
  #voidSound(voided) {
    const distance = (event) => Math.abs(event.heardAt - voided.heardAt);
    const [sound] = [...this.#waiting, ...this.#taken, ...this.#takenSounds]
      .filter((event) => isSame(event, voided))
      .sort((a, b) => distance(a) - distance(b));
    this.#waiting = this.#waiting.filter((event) => event !== sound);
    if (this.#takenSounds.includes(sound)) this.#taken.push(...this.#takenSounds.splice(this.#takenSounds.indexOf(sound), 1));
  }

  #void(after, cancelAt) {
    const stands = (event) => event.heardAt <= after;
    this.#waiting = this.#waiting.filter((event) => !isMusic(event) || stands(event));
    if (this.#taken.every(stands)) return;
    this.#taken = this.#taken.filter(stands);
    this.#cancel = { type: "cancel", heardAt: Math.min(cancelAt, this.#cancel?.heardAt ?? Infinity) };
  }
}
