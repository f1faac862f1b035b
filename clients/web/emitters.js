/** A thing in the game that makes sounds, as an object that follows its owner and ends with it. */

/** @typedef {import("./commands.js").Name} Name */
/** @typedef {[x: number, y: number, z?: number]} Place */

const SHORTEST_GAP_SECONDS = 0.03;

/** Make one with `client.emitter`. It ends at `free` or `remove`, or once its owner is collected. */
export class Emitter {
  #client;
  #owner;
  #locate;
  #forget;
  #sent = "";
  #sentAt = -Infinity;
  #hasPlayed = false; // since the last flush: the owner may be placed after a play, in the same frame
  #hasEnded = false;

  /**
   * @param {import("./commands.js").Commands} client
   * @param {object | undefined} owner
   * @param {(owner: any) => Place} locate
   * @param {string | undefined} id
   * @param {(emitter: Emitter) => void} forget
   */
  constructor(client, owner, locate, id, forget) {
    /** Its name on the server, and in the `emitter` event that comes when its last sound ends. */
    this.id = id ?? Math.random().toString(36).slice(2, 12);
    this.#client = client;
    this.#owner = owner && new WeakRef(owner);
    this.#locate = locate;
    this.#forget = forget;
  }

  /**
   * Plays a sound where the owner is at the end of this frame. A loop that it already plays goes on.
   * @param {Name} sound
   */
  play(sound, gain = 1, semitones = 0, fromSeconds = 0) {
    this.#commands().playEmitter(this.id, sound, gain, semitones, fromSeconds);
    this.#hasPlayed = true;
  }

  /**
   * Places an emitter that has no owner to follow.
   * @param {Place} place
   */
  move(...place) {
    this.#commands().moveEmitter(this.id, ...place);
  }

  /**
   * A teleport, with no glide and no Doppler: to that place, or else to where the owner is.
   * @param {Place | []} place
   */
  jump(...place) {
    const target = place.length ? place : this.#place();
    if (!target) throw new TypeError("An emitter with no owner needs a place to jump to");
    this.#sent = String(target);
    this.#commands().jumpEmitter(this.id, ...target);
  }

  /**
   * Points the cones of its sounds, in degrees.
   * @param {number} heading
   */
  face(heading, pitch = 0) {
    this.#commands().faceEmitter(this.id, heading, pitch);
  }

  /**
   * @param {"gain" | "semitones" | "pan" | "occlusion"} key
   * @param {number} value
   */
  set(key, value, seconds = 0) {
    this.#commands().setEmitter(this.id, key, value, seconds);
  }

  /**
   * Its own value or label for a parameter, in place of the global one.
   * @param {Name} name
   * @param {number | string} value
   */
  setParam(name, value) {
    this.#commands().setEmitterParam(this.id, name, value);
  }

  /**
   * The room that its sounds are sent to. With no name, each goes to its own again.
   * @param {Name} [name]
   * @param {number} [send]
   */
  setReverb(name, send) {
    this.#commands().setEmitterReverb(this.id, name, send);
  }

  pause(on = true) {
    this.#commands().pauseEmitter(this.id, on);
  }

  stop(seconds = 0) {
    this.#commands().stopEmitter(this.id, seconds);
  }

  /** Lets go: loops go on to their endings or fade, and one-shots ring out. */
  release() {
    this.#commands().releaseEmitter(this.id);
  }

  /** Releases it for good. Call it when the owner leaves the game, since a collection may come much later. */
  free() {
    if (this.#end()) this.#client.freeEmitter(this.id);
  }

  /** Stops it at once, and for good. */
  remove() {
    if (this.#end()) this.#client.removeEmitter(this.id);
  }

  /**
   * Sends the owner's place if it has changed. The client calls it.
   * @param {number} now
   */
  follow(now) {
    if (this.#owner && !this.#owner.deref()) this.free();
    else if (now - this.#sentAt >= SHORTEST_GAP_SECONDS && this.#sendPlace(false)) this.#sentAt = now;
  }

  /** Sends the owner's place if it has played, even one that was sent before, as a /reset forgets it. */
  placePlays() {
    if (this.#hasPlayed) this.#sendPlace(true);
    this.#hasPlayed = false;
  }

  /** @param {boolean} isUrgent */
  #sendPlace(isUrgent) {
    const place = this.#place();
    if (!place || (!isUrgent && String(place) === this.#sent)) return false;
    this.#sent = String(place);
    this.move(...place);
    return true;
  }

  #place() {
    const owner = this.#owner?.deref();
    return owner && this.#locate(owner);
  }

  #end() {
    if (this.#hasEnded) return false;
    this.placePlays();
    this.#forget(this);
    this.#hasEnded = true;
    return true;
  }

  #commands() {
    if (this.#hasEnded) throw new Error(`The emitter ${this.id} was freed or removed`);
    return this.#client;
  }
}
