/** Plays the server's output in the browser. It uses no AudioWorklet, which a page on the local network may not. */

/** The audio that is kept in hand against an uneven network, and the most that may wait before it is dropped. */
const [LEAD_SECONDS, MOST_LEAD_SECONDS] = [0.15, 0.45];
const RETRY_MS = 500;
const CHANNELS = 2;

export class Listening {
  /** @type {number | undefined} How long the newest audio waits in this page and its device, once some has come. */
  lateSeconds;
  #context;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Set<AudioBufferSourceNode>} */
  #waiting = new Set();
  #nextFrame = 0;
  #retry = 0;

  /**
   * Make it as the user presses something, or the browser keeps it silent.
   * @param {number} sampleRate The server's. The context runs at it, so that pieces join on whole frames
   */
  constructor(sampleRate) {
    this.sampleRate = sampleRate;
    this.#context = new AudioContext({ sampleRate });
    this.#open();
  }

  /** Whether the browser holds the sound back, as it may for a call or until the next press. */
  get isBlocked() {
    return this.#context.state !== "running";
  }

  close() {
    clearTimeout(this.#retry);
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.#context.close();
  }

  #open() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/web/audio`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => data instanceof ArrayBuffer && this.#play(new Int16Array(data));
    socket.onclose = () => {
      this.lateSeconds = undefined;
      this.#retry = setTimeout(() => this.#open(), RETRY_MS);
    };
    this.#socket = socket;
  }

  /** @param {Int16Array} samples Interleaved */
  #play(samples) {
    if (this.isBlocked) return;
    const [context, frames] = [this.#context, samples.length / CHANNELS];
    const buffer = context.createBuffer(CHANNELS, frames, this.sampleRate);
    for (let channel = 0; channel < CHANNELS; channel++) {
      const data = buffer.getChannelData(channel);
      for (let frame = 0; frame < frames; frame++) data[frame] = samples[CHANNELS * frame + channel] / 32767;
    }
    const leadSeconds = () => this.#nextFrame / this.sampleRate - context.currentTime;
    if (leadSeconds() > MOST_LEAD_SECONDS) {
      for (const stale of this.#waiting) stale.stop();
      this.#nextFrame = 0;
    }
    if (leadSeconds() <= 0) this.#nextFrame = Math.round((context.currentTime + LEAD_SECONDS) * this.sampleRate);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.onended = () => this.#waiting.delete(source);
    source.connect(context.destination);
    source.start(this.#nextFrame / this.sampleRate);
    this.#waiting.add(source);
    this.#nextFrame += frames;
    this.lateSeconds = leadSeconds() + context.baseLatency + (context.outputLatency ?? 0);
  }
}
