/**
 * What a game has told its server that lasts, kept so that a new server can be told it too.
 * It is handed every time, and owns no socket. clients/state-vectors.json holds its rules.
 */

import { keyOf, pathOf, ruleOf } from "./rules.js";

/** @typedef {import("./commands.js").Argument} Argument */
/** @typedef {[string, ...Argument[]]} Words */
/** @typedef {{serial: number, sentAt: number, address: string, args: Argument[], isPlace: boolean}} Entry */

const MAX_KEYS = 4096; // of one kind, such as emitters; past it the oldest is forgotten
const MAX_WAITING = 256;
const RECENT_SECONDS = 1; // a refusal can be for any play that is this recent

export class GameState {
  /** The last one that the server named, which may have followed the one that the game started. */
  track = "";
  /** @type {Map<string, Map<string, Map<string, Entry>>>} */
  #kinds = new Map();
  /** @type {{beat: number, sentAt: number, address: string, args: Argument[]}[]} commands under /at */
  #waiting = [];
  /** @type {Map<string, number>} the emitters whose end is yet to be told, with the time of their last play */
  #awaited = new Map();
  #heardUntil = -Infinity;
  #polledBeat = -Infinity;
  #serial = 0;

  /**
   * @param {string} address
   * @param {Argument[]} args
   * @param {number} now
   */
  remember(address, args, now) {
    const [{ slot, forgets = [], traits = [], inner }, words] = ruleOf(address, args);
    // The server refuses it, and keeps what it had.
    if (words.some((word) => typeof word === "number" && !Number.isFinite(word))) return;
    if (inner !== undefined) {
      this.#hold(traits.includes("timed") ? words[0] : "", words[inner], words.slice(inner + 1), now);
      return;
    }
    if (traits.includes("jumps")) this.#waiting = [];
    for (const template of forgets) {
      const [kind, key] = pathOf(template, words);
      if (key === undefined) this.#kinds.delete(kind);
      else this.#kinds.get(kind)?.delete(key);
    }
    if (slot) {
      const [kind, key = "", ...item] = pathOf(slot, words);
      const keys = this.#kinds.get(kind) ?? new Map();
      const entry = { serial: this.#serial++, sentAt: now, address, args, isPlace: traits.includes("place") };
      const items = keys.get(key) ?? new Map();
      const last = traits.includes("standing") && items.get(item.join(" "));
      if (!(last && JSON.stringify([last.address, last.args]) === JSON.stringify([address, args]))) {
        this.#kinds.set(kind, bound(keys.set(key, items.set(item.join(" "), entry))));
      }
    }
    if (traits.includes("awaited") && words.length) {
      bound(this.#awaited.set(typeof words[0] === "string" ? words[0] : keyOf(words[0]), now));
    }
  }

  /**
   * A poll was answered, so the server has had all that was sent before it.
   * @param {number} sent
   * @param {number} beat -Infinity if the music has stopped
   */
  onPoll(sent, beat) {
    if (sent > this.#heardUntil) [this.#heardUntil, this.#polledBeat] = [sent, beat];
    for (;;) {
      const due = this.#waiting.filter((each) => each.beat <= beat && each.sentAt < sent);
      const [first] = due.sort((a, b) => a.beat - b.beat);
      if (!first) return;
      this.#waiting = this.#waiting.filter((each) => each !== first);
      this.remember(first.address, first.args, sent);
    }
  }

  /**
   * The commands for a server that has been found. One that has not restarted is told only what it may have missed.
   * @param {number} now
   * @param {boolean} restarted
   * @param {number | null} beat null if the music had stopped
   * @returns {Words[]}
   */
  restoring(now, restarted, beat) {
    const entries = [...this.#kinds.values()]
      .flatMap((keys) => [...keys.values()].flatMap((items) => [...items.values()]))
      .sort((a, b) => a.serial - b.serial);
    /** @type {Words[][]} */
    const [heard, unheard] = [[], []];
    for (const { sentAt, address, args, isPlace } of entries) {
      const list = sentAt <= this.#heardUntil ? heard : unheard;
      list.push(isPlace ? [address, ...args] : ["/restore", now - sentAt, address, ...args]);
    }
    if (["music", "loop", "action"].some((kind) => this.#kinds.get(kind)?.size)) {
      const [polled, track] = [this.#polledBeat, this.track ? [this.track] : []];
      heard.push(beat === null ? ["/beat/stop"] : ["/beat/rejoin", polled > -Infinity ? polled : beat, beat, ...track]);
    }
    for (const each of this.#waiting) {
      if (restarted || each.sentAt > this.#heardUntil) unheard.push(["/at", each.beat, each.address, ...each.args]);
    }
    return [...(restarted ? heard : []), ...unheard, ...this.#asking(-Infinity)];
  }

  /**
   * A refused play has no end. These commands bring one for each emitter that is silent.
   * @param {string} text
   * @param {number} now
   */
  onRefusal(text, now) {
    return text.startsWith("/emitter/play") ? this.#asking(now - RECENT_SECONDS) : [];
  }

  /** @param {string} id */
  onFinished(id) {
    this.#awaited.delete(id);
  }

  /** The emitters whose end no server will tell. Their loops are still kept. */
  giveUp() {
    const ids = [...this.#awaited.keys()];
    this.#awaited.clear();
    return ids;
  }

  /**
   * @param {Argument} beat text for a command that counts as given at once
   * @param {Argument | undefined} address
   * @param {Argument[]} args
   * @param {number} now
   */
  #hold(beat, address, args, now) {
    if (typeof address !== "string") return;
    const [{ slot, forgets }] = ruleOf(address, args);
    if (typeof beat !== "number") this.remember(address, args, now);
    else if (slot || forgets) this.#waiting = [...this.#waiting.slice(1 - MAX_WAITING), { beat, sentAt: now, address, args }];
  }

  /**
   * @param {number} since
   * @returns {Words[]}
   */
  #asking(since) {
    return [...this.#awaited].filter(([, at]) => at >= since).map(([id]) => ["/emitter/await", id]);
  }
}

/**
 * @template T
 * @param {Map<string, T>} map
 */
function bound(map) {
  if (map.size > MAX_KEYS) map.delete(map.keys().next().value ?? "");
  return map;
}
