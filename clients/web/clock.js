/**
 * A smooth local copy of the server's heard beat, with no socket or timer of its own.
 *
 * The server read each polled beat at some moment of the round trip. So a reply says that beat 0 was heard
 * within a window of time, and the windows of many replies overlap in a far narrower one.
 */

export const State = Object.freeze({ STOPPED: 0, PLAYING: 1, PAUSED: 2 });
export const POLL_SECONDS = 0.05;

const WINDOW_POLLS = 128; // any longer, and the drift between two crystals would show
const ROUND_TRIPS = 15;
const SLEW = 0.1; // the share by which the beat hurries or drags to close a small gap
const SNAP_SECONDS = 0.05; // a wider gap is skipped, or waited out
const DOUBT_SECONDS = 0.25; // the longest that tempo changes can keep polls from being believed
const MAX_PENDING = 256;

/** During a stop in the tempo map, the music plays at a tempo of 0. */
const moves = ({ state, bpm }) => state === State.PLAYING && bpm > 0;

/** Times are seconds on one monotonic clock, such as `performance.now() / 1000`. */
export class BeatClock {
  #origin; // when beat 0 is heard at this tempo, while the beat moves
  #restingBeat; // the beat, while it does not
  #windows; // [earliest, latest] origin by each poll, newest first
  #roundTrips;
  #pending; // transport changes that are not yet heard, soonest first
  #changedAt;
  #polledAt;
  #polledBeat;
  #shown;
  #shownAt;

  constructor() {
    this.reset();
  }

  /** Forgets everything, for when the server has restarted. */
  reset() {
    this.run = -1;
    this.oneWaySeconds = 0;
    this.#setLine({ beat: 0, bpm: 0, state: State.STOPPED }, 0);
    this.#roundTrips = [];
    this.#pending = [];
    this.#changedAt = this.#polledAt = this.#shownAt = -Infinity;
    this.#polledBeat = Infinity;
    this.#shown = 0;
  }

  /** The beat being heard. Within one run it never goes backwards. */
  beat(now) {
    while (this.#pending.length) {
      const due = this.#due(this.#pending[0]);
      if (due > now) break;
      this.#glide(due);
      this.#apply(this.#pending.shift(), due);
    }
    this.#glide(now);
    return this.#shown;
  }

  /** Takes a /beat reply. */
  onPoll(sent, received, beat, bpm, state, run) {
    if (sent < this.#polledAt) return;
    this.#roundTrips = [received - sent, ...this.#roundTrips].slice(0, ROUND_TRIPS);
    this.oneWaySeconds = [...this.#roundTrips].sort((a, b) => a - b)[this.#roundTrips.length >> 1] / 2;
    this.beat(received);
    const changed = bpm !== this.bpm || state !== this.state || run !== this.run;
    if (changed) {
      const mayBeStale = sent < this.#changedAt;
      if (mayBeStale && (run !== this.run || sent < this.#polledAt + DOUBT_SECONDS)) return;
      this.#changedAt = received;
    }
    // A server whose latency has grown repeats one beat until the sound catches up.
    const moving = moves({ state, bpm }) && beat !== this.#polledBeat;
    this.#polledAt = sent;
    this.#polledBeat = beat;
    if (changed || !moving) this.#setLine({ beat, bpm, state }, (sent + received) / 2);
    if (moving) this.#narrow(sent - this.#seconds(beat), received - this.#seconds(beat));
    if (run !== this.run) this.#beginRun(run, received);
  }

  /** Takes an /event/transport, which tells of a change before any poll can. */
  onTransport(received, beat, bpm, state, run, delaySeconds) {
    this.beat(received);
    const change = { beat, bpm, state, due: received - this.oneWaySeconds + delaySeconds };
    if (run > this.run) {
      this.#setLine(change, change.due);
      this.#beginRun(run, received);
    } else if (run === this.run && change.due >= this.#polledAt && this.#pending.length < MAX_PENDING) {
      this.#pending.push(change);
      this.#pending.sort((a, b) => a.beat - b.beat || a.due - b.due);
    }
  }

  get #moving() {
    return moves(this);
  }

  #seconds(beats) {
    return (beats * 60) / this.bpm;
  }

  #beats(seconds) {
    return (seconds * this.bpm) / 60;
  }

  #line(now) {
    return this.#moving ? this.#beats(now - this.#origin) : this.#restingBeat;
  }

  #setLine({ beat, bpm, state }, heardAt) {
    this.bpm = bpm;
    this.state = state;
    this.#restingBeat = beat;
    this.#windows = [];
    if (this.#moving) this.#origin = heardAt - this.#seconds(beat);
  }

  #beginRun(run, now) {
    this.run = run;
    this.#pending = [];
    this.#shown = this.#line(now);
    this.#shownAt = this.#changedAt = now;
  }

  #narrow(earliest, latest) {
    this.#windows = [[earliest, latest], ...this.#windows].slice(0, WINDOW_POLLS);
    for (const [index, [low, high]] of this.#windows.entries()) {
      if (low > latest || high < earliest) {
        this.#windows.length = index; // they describe a clock that has since been moved
        break;
      }
      earliest = Math.max(earliest, low);
      latest = Math.min(latest, high);
    }
    this.#origin = (earliest + latest) / 2;
  }

  /** By its beat where we can, since that is exact and its delay crossed the network. */
  #due(change) {
    return this.#moving ? this.#origin + this.#seconds(change.beat) : change.due;
  }

  #apply(change, due) {
    const [windows, origin] = [this.#windows, this.#origin];
    this.#setLine(change, due);
    // A new tempo moves the origin by a known amount, so the windows move with it and stay narrow.
    if (this.#moving) this.#windows = windows.map((span) => span.map((time) => time + this.#origin - origin));
    this.#changedAt = Math.max(this.#changedAt, due);
  }

  #glide(now) {
    if (now < this.#shownAt) return;
    let target = this.#line(now);
    if (this.#moving) {
      const step = this.#beats(now - this.#shownAt);
      const gap = target - this.#shown - step;
      if (Math.abs(gap) <= this.#beats(SNAP_SECONDS)) {
        target = this.#shown + step + Math.sign(gap) * Math.min(Math.abs(gap), step * SLEW);
      }
      const [next] = this.#pending;
      if (next && !moves(next)) target = Math.min(target, next.beat);
    }
    this.#shown = Math.max(this.#shown, target);
    this.#shownAt = now;
  }
}
