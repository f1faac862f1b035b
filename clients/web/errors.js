/** The base of the other two. */
export class BeatwellError extends Error {
  name = this.constructor.name;
}

/** The server could not be reached, or did not answer in time. */
export class NoServerError extends BeatwellError {}

/** The server refused something. The message is its own, and starts with the address at fault. */
export class ServerError extends BeatwellError {}
