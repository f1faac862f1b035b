import { ServerError } from "./errors.js";
import { encode } from "./osc.js";

const FIRST_MARK = 1 << 23; // far above the tokens that people type
const MAX_WAITING = 256;
const MAX_REFUSALS = 32;

/**
 * Matches replies to queries. Most replies carry no token, but a WebSocket keeps its order: so each query
 * is sent between two marks (polls, which do carry one), and what returns between their echoes is its own.
 */
export class Queries {
  #connection;
  #waiting = new Map(); // by opening mark; the closing one is the next number
  #current;
  #count = 0;
  #refusals = [];

  constructor(connection) {
    this.#connection = connection;
  }

  /** Resolves with the replies. */
  ask(address, args, timeoutSeconds) {
    return new Promise((resolve, reject) => {
      const mark = FIRST_MARK + ((2 * this.#count++) % FIRST_MARK);
      const packet = encode(address, args);
      const sendMark = (token) => this.#connection.talk(encode("/beat/poll", [token]));
      const hasRoom = this.#waiting.size < MAX_WAITING;
      if (!hasRoom) throw new RangeError(`At most ${MAX_WAITING} queries may wait for their replies`);
      if (!(sendMark(mark) && this.#connection.talk(packet) && sendMark(mark + 1))) throw this.#connection.silence();
      const settle = (error) => {
        clearTimeout(timer);
        this.#waiting.delete(mark);
        if (error) reject(error);
        else resolve(query.replies);
      };
      const timer = setTimeout(() => settle(this.#connection.silence()), timeoutSeconds * 1000);
      const query = { replies: [], settle };
      this.#waiting.set(mark, query);
    });
  }

  take(message) {
    const [first] = message.args;
    if (message.address === "/beat" && first >= FIRST_MARK) {
      const query = this.#waiting.get(first & ~1);
      this.#current = first & 1 ? undefined : query;
      if (first & 1) query?.settle();
    } else if (message.address === "/error") {
      if (this.#current) this.#current.settle(new ServerError(first));
      else this.#refusals = [...this.#refusals, first].slice(-MAX_REFUSALS);
    } else {
      this.#current?.replies.push(message);
    }
  }

  /** The texts of the commands that were refused since the last call. */
  takeRefusals() {
    return this.#refusals.splice(0);
  }

  abandon() {
    for (const query of this.#waiting.values()) query.settle(this.#connection.silence());
    this.#current = undefined;
  }
}
