/** Follows the server's feed of state, and finds it again after it was lost. */

/** @import { State } from "./console/state.js" */

const RETRY_MS = 500;

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * Applies a JSON Merge Patch. What it leaves alone keeps its identity, so `!==` tells what changed.
 * Objects have no prototype, so that a user's name such as "constructor" is a key like any other.
 * @param {any} target
 * @param {any} patch
 * @returns {any}
 */
function patched(target, patch) {
  if (!isObject(patch)) return patch;
  const result = Object.assign(Object.create(null), isObject(target) ? target : {});
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = patched(result[key], value);
  }
  return result;
}

export class Feed {
  /** @type {State | undefined} The last that was known, which stays while the server is lost. */
  state;
  /** @type {boolean | undefined} Undefined until the first attempt ends. */
  isLive;
  /** @type {WebSocket | undefined} */
  #socket;
  #parts = "";
  #retry = 0;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {Iterable<string>} parts */
  follow(parts) {
    const wanted = [...new Set(parts)].join();
    if (wanted === this.#parts) return;
    this.#parts = wanted;
    if (this.#socket) this.hurry();
    else this.#open();
  }

  /** Naming the parts has the server read them now, and not at its next turn. */
  hurry() {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(this.#parts);
  }

  /** Also for a server that has gone silent without closing the socket. */
  lose() {
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#open(), RETRY_MS);
    this.isLive = false;
    this.#onChange();
  }

  #open() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/web/feed?parts=`);
    socket.onopen = () => socket.send(this.#parts);
    socket.onclose = () => this.lose();
    socket.onmessage = ({ data }) => {
      this.state = patched(this.isLive ? this.state : undefined, JSON.parse(data));
      this.isLive = true;
      this.#onChange();
    };
    this.#socket = socket;
  }
}
