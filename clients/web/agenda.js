const MAX_EVENTS = 4096;
const REMEMBERED = 16;
const MUSIC_SOUNDS = ["riser", "impact", "click"];

const isMusic = ({ type, name }) =>
  ["beat", "terrain", "end"].includes(type) || (type === "sound" && MUSIC_SOUNDS.includes(name));

const isSame = (a, b) => a.type === b.type && a.beat === b.beat && a.name === b.name;

/**
 * Holds events until they are heard, and drops those that the server takes back. A cancel often falls on
 * an event's very frame, closer than the network can tell: such an event stays, and its second copy goes.
 */
export class Agenda {
  #waiting = [];
  #taken = []; // the latest of the music's that the game has had, in this run
  #doubted = [];
  #cancel; // for the game, if it took events early that are now void
  #run;

  add(event, doubtSeconds = 0) {
    if (event.type === "cancel") {
      this.#void(event.heardAt + doubtSeconds, event.heardAt);
      const isNear = (other) => isMusic(other) && other.heardAt >= event.heardAt - doubtSeconds;
      this.#doubted = [...this.#taken, ...this.#waiting].filter(isNear);
      return;
    }
    if (event.type === "transport" && event.run !== this.#run) {
      if (this.#run !== undefined) this.#void(event.heardAt - doubtSeconds, event.heardAt);
      this.#beginRun(event.run);
    }
    const twinIndex = this.#doubted.findIndex((other) => isSame(event, other));
    if (twinIndex >= 0) {
      const [twin] = this.#doubted.splice(twinIndex, 1);
      if (event.type === "beat" || Math.abs(twin.heardAt - event.heardAt) <= 4 * doubtSeconds) return;
    }
    this.#waiting.splice(this.#countUntil(event.heardAt), 0, event);
    if (this.#waiting.length > MAX_EVENTS) this.#waiting.shift();
  }

  /** Removes and returns what is heard by then, in order. */
  take(until) {
    const due = this.#waiting.splice(0, this.#countUntil(until));
    this.#taken = [...this.#taken, ...due.filter(isMusic)].slice(-REMEMBERED);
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

  #void(after, cancelAt) {
    const stands = (event) => !isMusic(event) || event.heardAt <= after;
    this.#waiting = this.#waiting.filter(stands);
    if (this.#taken.every(stands)) return;
    this.#taken = this.#taken.filter(stands);
    this.#cancel = { type: "cancel", heardAt: Math.min(cancelAt, this.#cancel?.heardAt ?? Infinity) };
  }
}
