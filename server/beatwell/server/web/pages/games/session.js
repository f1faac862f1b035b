/** What both games share: starting clean, pausing, and leaving nothing playing. */

import { Client } from "../client/beatwell.js";
import { byId, eachFrame, onKeys, show, showLink } from "../page.js";

const OPEN_HZ = 20000;

/**
 * @typedef {object} Rules
 * @property {() => Promise<void> | void} begin Sets up a new run.
 * @property {() => void} play Has a silent server play the run, from wherever that stands.
 * @property {() => void} hold Pauses the server's sound.
 * @property {() => void} frame
 * @property {(seconds: number) => void} [forgive] Takes back the last seconds, which had no server.
 * @property {() => Promise<void>} [meet] For each time that the server is found.
 */

export const client = new Client({ url: location.origin });

/** @param {string} id */
export const button = (id) => /** @type {HTMLButtonElement} */ (byId(id));

export class Session {
  /** @type {"idle" | "starting" | "playing" | "paused"} */
  phase = "idle";
  news = "Press Start.";
  #rules;
  #hasSound = false;
  #wasCutOff = false;
  #pausedAt = 0;
  #pausedSeconds = 0;
  #ringingUntil = 0;

  /**
   * @param {Rules} rules
   * @param {HTMLElement} main The button that Space presses, which has the focus during a run.
   */
  constructor(rules, main) {
    this.#rules = rules;
    this.main = main;
    button("start").onclick = () => (this.phase === "idle" ? this.start() : this.end("Stopped."));
    button("pause").onclick = () => this.#toggle();
    onKeys({ n: () => this.start(), p: () => this.#toggle(), escape: () => this.pause("Paused.") });
    for (const each of document.querySelectorAll("button")) {
      each.addEventListener("keydown", (event) => event.key === " " && event.stopPropagation());
      each.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays on `main`
    }
    document.addEventListener("visibilitychange", () => document.hidden && this.#leave(this.phase === "idle"));
    addEventListener("pagehide", () => this.#leave(true));
    eachFrame(() => this.#frame());
  }

  get isPlaying() {
    return this.phase === "playing";
  }

  /** Seconds on a clock that stands still during a pause. */
  now() {
    return (this.phase === "paused" ? this.#pausedAt : client.now()) - this.#pausedSeconds;
  }

  async start() {
    if (!client.connected || this.phase === "starting") return;
    this.end("Get ready.");
    this.phase = "starting";
    try {
      await this.#rules.begin();
    } catch (error) {
      this.end(/** @type {Error} */ (error).message);
    }
    if (this.phase === "starting") this.#play();
  }

  /**
   * @param {string} news
   * @param {boolean} isHeld The server's sound has already stopped, or is no longer this game's.
   */
  pause(news, isHeld = false) {
    if (this.phase === "starting") this.end("Press Start.");
    if (!this.isPlaying) return;
    if (!isHeld) this.#rules.hold();
    this.phase = "paused";
    this.news = `${news} Resume goes on from here.`;
    this.#pausedAt = client.now();
  }

  /** For when the server plays on by another client's command. */
  goOn() {
    if (this.phase === "paused") this.#pausedSeconds += client.now() - this.#pausedAt;
    this.phase = "playing";
    this.news = "";
    this.#wasCutOff = false;
  }

  /** Another client has taken the server over, so its sound is not this game's to end. */
  letGo() {
    this.#hasSound = false;
  }

  /**
   * @param {string} news
   * @param {number} ringSeconds How long the ending may sound.
   */
  end(news, ringSeconds = 0) {
    this.goOn();
    this.phase = "idle";
    this.news = news;
    this.#ringingUntil = client.now() + ringSeconds;
    if (!ringSeconds && this.#hasSound) this.#silence();
  }

  #toggle() {
    if (this.phase !== "paused") this.pause("Paused.");
    else if (client.connected) this.#play();
  }

  #play() {
    this.#silence();
    this.#rules.play();
    this.#hasSound = true;
    this.goOn();
    this.main.focus();
  }

  /** Ends whatever either game, or any other client, left behind. Unlike a reset, it keeps the volumes. */
  #silence() {
    client.panic();
    client.stopAmbience();
    client.muffle(OPEN_HZ, 0);
    client.setFever(false);
    this.#hasSound = false;
  }

  /** @param {boolean} isForGood */
  #leave(isForGood) {
    this.pause("Paused while you were away.");
    if (isForGood && this.#hasSound) this.#silence();
  }

  #lose() {
    if (!this.isPlaying) return;
    this.pause("Paused, as the server was away.");
    this.#rules.forgive?.(client.timeoutSeconds);
    this.#wasCutOff = true;
  }

  /** @param {boolean} hasRestarted */
  #meet(hasRestarted) {
    if (hasRestarted) this.letGo();
    if (hasRestarted && this.phase !== "idle") this.end("The server restarted, so that run is over.");
    if (this.#wasCutOff) this.#silence(); // the pause may never have reached it
    this.#wasCutOff = false;
    this.#rules.meet?.().catch((error) => {
      this.news = error.message;
    });
  }

  #frame() {
    for (const event of client.events()) {
      if (event.type === "disconnected") this.#lose();
      if (event.type === "connected") this.#meet(event.restarted);
    }
    const isIdle = this.phase === "idle";
    if (isIdle && this.#hasSound && client.connected && client.now() >= this.#ringingUntil) this.#silence();
    this.#rules.frame();
    showLink(client);
    show("news", client.connected ? this.news : "No server. Waiting for `beatwell serve`.");
    show("start", isIdle ? "Start" : "Stop");
    show("pause", this.phase === "paused" ? "Resume" : "Pause");
    button("start").disabled = isIdle && !client.connected;
    button("pause").disabled = isIdle || !client.connected;
  }
}
