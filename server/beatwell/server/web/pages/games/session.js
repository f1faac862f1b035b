/** What both games share: starting clean, pausing, and ending the sound that is still theirs. */

import { Client } from "../client/beatwell.js";
import { Feed } from "../feed.js";
import { byId, CLIENT_OPTIONS, eachFrame, onKeys, show, showLink } from "../page.js";
import { takeTurn } from "./turn.js";

/** @import { State } from "../console/state.js" */

const OPEN_HZ = 20000;
const DOUBLE_CLICK_MS = 500;

/**
 * @typedef {object} Rules
 * @property {() => Promise<void> | void} begin Sets up a new run.
 * @property {() => void} play Has a silent server play the run, from wherever that stands.
 * @property {() => void} hold Pauses the server's sound.
 * @property {() => void} silence Ends the game's own sound, and no other.
 * @property {(state: State) => unknown} sign A value that changes when another client may have taken the sound.
 * @property {(status: any) => string | false} loss What another client has done, if the sound is no longer the game's.
 * @property {() => void} frame
 * @property {string[]} [parts] Of the feed, besides those that every game follows.
 * @property {(seconds: number) => void} [forgive] Takes back the last seconds, which had no server.
 * @property {(state: State) => void} [follow] For each change in the feed, even while the tab is hidden.
 */

export const client = new Client(CLIENT_OPTIONS);

/** @param {string} id */
export const button = (id) => /** @type {HTMLButtonElement} */ (byId(id));

export class Session {
  /** @type {"idle" | "starting" | "playing" | "paused"} */
  phase = "idle";
  news = "Press Start.";
  #rules;
  #feed = new Feed(() => this.#follow());
  /** @type {unknown} */
  #sign;
  /** @type {(() => void) | undefined} Set while the server's sound is this page's. */
  #giveUpTurn;
  #clickedAt = -Infinity;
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
    button("start").onclick = (event) => this.#startOrStop(event);
    button("pause").onclick = () => this.#toggle();
    onKeys({ n: () => this.start(), p: () => this.#toggle(), escape: () => this.pause("Paused.") });
    for (const each of document.querySelectorAll("button")) {
      each.addEventListener("keydown", (event) => event.key === " " && event.stopPropagation());
      each.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays on `main`
    }
    document.addEventListener("visibilitychange", () => document.hidden && this.#leave(this.phase === "idle"));
    addEventListener("pagehide", () => this.#leave(true));
    this.#feed.follow(["project", "transport", "packs", ...(rules.parts ?? [])]);
    eachFrame(() => this.#frame());
  }

  /** The packs that the project has. */
  get packs() {
    return this.#feed.state?.packs ?? {};
  }

  /** Whether the server's sound is this page's. */
  get hasSound() {
    return Boolean(this.#giveUpTurn);
  }

  get isPlaying() {
    return this.phase === "playing";
  }

  /** Seconds on a clock that stands still during a pause. */
  now() {
    return (this.phase === "paused" ? this.#pausedAt : client.now()) - this.#pausedSeconds;
  }

  async start() {
    if (!this.#isReady || this.phase === "starting") return;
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

  /** Asks the server whether the sound is still this game's, and lets go of it if not. */
  async keepsSound() {
    const turn = this.#giveUpTurn;
    const status = await client.status();
    if (!turn || turn !== this.#giveUpTurn) return false;
    const loss = this.phase !== "idle" && this.#rules.loss(status);
    if (loss) this.#giveWay(loss);
    return !loss;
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
    if (!ringSeconds) this.#silence();
  }

  get #isReady() {
    return client.connected && Boolean(this.#feed.isLive);
  }

  /** @param {MouseEvent} click The second of a double click or tap is ignored. Not every phone counts taps. */
  #startOrStop({ detail, timeStamp }) {
    const mayBeSecond = detail > (matchMedia("(pointer: coarse)").matches ? 0 : 1);
    if (mayBeSecond && timeStamp - this.#clickedAt < DOUBLE_CLICK_MS) return;
    this.#clickedAt = timeStamp;
    if (this.phase === "idle") this.start();
    else this.end("Stopped.");
  }

  #toggle() {
    if (this.phase !== "paused") this.pause("Paused.");
    else if (client.connected) this.#play();
  }

  #play() {
    this.#letGo();
    this.#giveUpTurn = takeTurn(() => this.#giveWay("Another game has taken the sound."));
    this.#clear();
    this.#rules.play();
    this.goOn();
    this.main.focus();
  }

  /** Ends whatever either game, or any other client, left behind. Unlike a reset, it keeps the volumes. */
  #clear() {
    client.panic();
    if (this.packs.cave) client.stopAmbience();
    if (this.packs.runner) client.setFever(false);
    client.muffle(OPEN_HZ, 0);
  }

  #silence() {
    if (this.hasSound) this.#rules.silence();
    this.#letGo();
  }

  #letGo() {
    this.#giveUpTurn?.();
    this.#giveUpTurn = undefined;
  }

  /** @param {string} news Of who has the sound now, which is then not this game's to end. */
  #giveWay(news) {
    this.#letGo();
    this.pause(news, true);
    if (this.phase === "paused") this.news = `${news} Resume goes on from here.`;
  }

  #follow() {
    const { state, isLive } = this.#feed;
    if (!state || !isLive) return;
    const before = this.#sign;
    this.#sign = this.#rules.sign(state);
    if (this.hasSound && this.#sign !== before) this.keepsSound().catch(() => {}); // a lost server is told of anyway
    this.#rules.follow?.(state);
  }

  /** @param {boolean} isForGood */
  #leave(isForGood) {
    this.pause("Paused while you were away.");
    if (isForGood) this.#silence();
  }

  #lose() {
    if (!this.isPlaying) return;
    this.pause("Paused, as the server was away.");
    this.#rules.forgive?.(client.timeoutSeconds);
    this.#wasCutOff = true;
  }

  /** @param {boolean} hasRestarted */
  #meet(hasRestarted) {
    if (hasRestarted) this.#letGo();
    if (hasRestarted && this.phase !== "idle") this.end("The server restarted, so that run is over.");
    if (this.#wasCutOff) this.#silence(); // the pause may never have reached it
    this.#wasCutOff = false;
  }

  #frame() {
    for (const event of client.events()) {
      if (event.type === "disconnected") this.#lose();
      if (event.type === "connected") this.#meet(event.restarted);
    }
    const isIdle = this.phase === "idle";
    if (isIdle && client.connected && client.now() >= this.#ringingUntil) this.#silence();
    this.#rules.frame();
    showLink(client);
    show("news", client.connected ? this.news : "No server. Waiting for `beatwell serve`.");
    show("start", isIdle ? "Start" : "Stop");
    show("pause", this.phase === "paused" ? "Resume" : "Pause");
    button("start").disabled = isIdle && !this.#isReady;
    button("pause").disabled = isIdle || !client.connected;
  }
}
