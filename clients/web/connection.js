import { NoServerError } from "./errors.js";
import { decode } from "./osc.js";

const RETRY_MS = 500;
const MAX_HELD = 1024;
const MAX_UNSENT_BYTES = 1 << 20;
const MAX_PACKET_BYTES = 65507;

/**
 * Two WebSockets that open, close and retry as one. A subscriber is sent every client's errors, so polls
 * and events get a socket of their own, and all that comes back on the other answers what we sent there.
 */
export class Connection {
  #url;
  #handlers;
  #listening;
  #talking;
  #held = []; // only until the first attempt ends: later, a command with no server would only go stale
  #retry;

  /** @param {{listening: Function, heard: Function, answered: Function, lost: Function}} handlers */
  constructor(url, handlers) {
    this.#url = url;
    this.#handlers = handlers;
    this.#attempt();
  }

  get isOpen() {
    return this.#talking?.readyState === WebSocket.OPEN;
  }

  /** Sends a command or a query, and says whether it may arrive. */
  talk(packet) {
    if (packet.length > MAX_PACKET_BYTES) throw new RangeError(`A packet may have ${MAX_PACKET_BYTES} bytes`);
    if (this.#held) return this.#held.length < MAX_HELD && this.#held.push(packet) > 0;
    return transmit(this.#talking, packet);
  }

  /** Sends something whose replies go with the events. */
  listen(packet) {
    transmit(this.#listening, packet);
  }

  /** A browser never tells a page why a WebSocket failed, so this names both likely causes. */
  silence() {
    const origin = globalThis.location?.origin;
    const { host, port } = new URL(this.#url);
    const isElsewhere = origin && host !== location.host;
    const command = `beatwell serve${port && port !== "9000" ? ` --port ${port}` : ""}${isElsewhere ? ` --allow-origin ${origin}` : ""}`;
    return new NoServerError(`No answer from ${this.#url}. Is \`${command}\` running?`);
  }

  close() {
    clearTimeout(this.#retry);
    for (const socket of [this.#listening, this.#talking].filter(Boolean)) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
    this.#listening = this.#talking = this.#held = undefined;
  }

  #attempt() {
    // One after the other, so that we have subscribed before our first command makes an event.
    this.#listening = this.#open(this.#handlers.heard, () => {
      this.#handlers.listening();
      this.#talking = this.#open(this.#handlers.answered, () => {
        for (const packet of this.#held ?? []) transmit(this.#talking, packet);
        this.#held = undefined;
      });
    });
  }

  #open(onMessage, onOpen) {
    const socket = new WebSocket(this.#url);
    socket.binaryType = "arraybuffer";
    socket.onopen = onOpen;
    socket.onmessage = ({ data }) => {
      const message = data instanceof ArrayBuffer && decode(data);
      if (message) onMessage(message);
    };
    socket.onclose = () => {
      this.close();
      this.#retry = setTimeout(() => this.#attempt(), RETRY_MS);
      this.#handlers.lost();
    };
    return socket;
  }
}

function transmit(socket, packet) {
  const canSend = socket?.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES;
  if (canSend) socket.send(packet);
  return canSend;
}
