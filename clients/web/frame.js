/** Collects the commands of one game frame into one bundle, with places before plays. */

import { encode, encodeBundle } from "./osc.js";
import { isSlow, keyOf, ruleOf } from "./rules.js";

/** @typedef {import("./commands.js").Argument} Argument */
/** @typedef {{data: Uint8Array, isSlow: boolean}} Encoded */

// What a server takes in one packet, and in one message.
const MOST_BYTES = 60000;
const MOST_MESSAGES = 1024;
const MOST_SLOW = 32;
const MOST_MOVES = 256;
const FURTHEST = 1e9;
const BUNDLE_BYTES = 16;

/**
 * One that is not goes alone, so that its refusal leaves the other moves to run.
 * @param {Argument[]} place
 */
const isInRange = (place) =>
  [2, 3].includes(place.length) && place.every((each) => typeof each === "number" && Math.abs(each) <= FURTHEST);

export class Frame {
  /** @type {Encoded[]} what came before the last command that no place may pass, such as /reset */
  #settled = [];
  /** @type {Encoded[]} */
  #places = [];
  /** @type {Map<string, Argument[]>} */
  #moves = new Map();
  /** @type {Encoded[]} */
  #others = [];
  /** The emitters that were removed or freed, whose later places must stay behind that. */
  #ended = new Set();

  /**
   * @param {string} address
   * @param {Argument[]} args
   */
  add(address, args) {
    const [{ traits = [] }, words] = ruleOf(address, args);
    const id = words.length && traits.includes("emitter") ? keyOf(words[0]) : "";
    const goesFirst = traits.includes("place") && !this.#ended.has(id);
    if (goesFirst && id && address === "/emitter/move" && isInRange(args.slice(1))) {
      this.#moves.set(id, args);
      return;
    }
    const data = encode(address, args);
    if (data.length > MOST_BYTES) throw new RangeError(`A command may have ${MOST_BYTES} bytes`);
    if (goesFirst && address === "/emitter/jump") this.#moves.delete(id);
    (goesFirst ? this.#places : this.#others).push({ data, isSlow: isSlow(address, args) });
    if (!traits.includes("fence")) return;
    if (id) this.#ended.add(id);
    else this.#settle();
  }

  /** One packet, unless the frame has more than a server takes in one. */
  take() {
    this.#settle();
    /** @type {Uint8Array[][]} */
    const packets = [];
    let [size, slow] = [Infinity, 0];
    for (const { data, isSlow } of this.#settled.splice(0)) {
      size += 4 + data.length;
      slow += Number(isSlow);
      if (size > MOST_BYTES || slow > MOST_SLOW || packets[packets.length - 1].length === MOST_MESSAGES) {
        packets.push([]);
        [size, slow] = [BUNDLE_BYTES + 4 + data.length, Number(isSlow)];
      }
      packets[packets.length - 1].push(data);
    }
    return packets.map((messages) => (messages.length === 1 ? messages[0] : encodeBundle(messages)));
  }

  #settle() {
    for (const moves = [...this.#moves.values()]; moves.length; ) {
      const batch = moves.splice(0, MOST_MOVES);
      const all = batch.flatMap(([id, x, y, z = 0]) => [id, x, y, z]);
      const data = batch.length === 1 ? encode("/emitter/move", batch[0]) : encode("/emitters/move", all);
      this.#places.push({ data, isSlow: false });
    }
    this.#settled = this.#settled.concat(this.#places.splice(0), this.#others.splice(0));
    this.#moves.clear();
    this.#ended.clear();
  }
}
