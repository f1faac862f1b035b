/** The way out for a client's commands: each is remembered, and goes with the others of its frame or handler. */

import { Frame } from "./frame.js";
import { encode, encodeBundle } from "./osc.js";
import { GameState } from "./state.js";

/** @typedef {import("./commands.js").Argument} Argument */

export class Outbox {
  state = new GameState();
  #frame = new Frame();
  #isFlushDue = false;
  #transmit;
  #now;
  #beforeFlush;

  /**
   * @param {(packet: Uint8Array) => void} transmit
   * @param {() => number} now
   * @param {() => void} beforeFlush adds the places of the emitters that have played
   */
  constructor(transmit, now, beforeFlush) {
    this.#transmit = transmit;
    this.#now = now;
    this.#beforeFlush = beforeFlush;
  }

  /**
   * @param {string} address
   * @param {Argument[]} args
   */
  send(address, args) {
    if (address === "/emitters/move" && args.length % 4 === 0) {
      for (let first = 0; first < args.length; first += 4) this.send("/emitter/move", args.slice(first, first + 4));
      return;
    }
    this.tell([[address, ...args]]);
    this.state.remember(address, args, this.#now());
  }

  /**
   * With no time it joins the frame. Otherwise it goes as it is, after what came before.
   * @param {[string, Argument[]][]} commands
   * @param {number} [unixSeconds]
   */
  sendBundle(commands, unixSeconds) {
    if (unixSeconds === undefined) {
      for (const [address, args] of commands) this.send(address, args);
      return;
    }
    const messages = commands.map(([address, args]) => encode(address, args));
    this.flush();
    this.#transmit(encodeBundle(messages, unixSeconds));
    for (const [address, args] of commands) this.state.remember(address, args, this.#now());
  }

  /**
   * Sends commands without remembering them.
   * @param {import("./state.js").Words[]} commands
   */
  tell(commands) {
    for (const [address, ...args] of commands) this.#frame.add(address, args);
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    queueMicrotask(() => {
      this.flush();
      this.#isFlushDue = false;
    });
  }

  flush() {
    this.#beforeFlush();
    for (const packet of this.#frame.take()) this.#transmit(packet);
  }
}
