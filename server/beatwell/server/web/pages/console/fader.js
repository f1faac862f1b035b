/** Faders, their scales, and level meters. */

import { element } from "../page.js";
import { decibels, forbid, onDrag, set, shareOf, short } from "./widgets.js";

/** How long a fader that was moved here waits for the feed to catch up with it. */
const PATIENCE_MS = 500;
/** @type {[number, number]} */
const METER_DB = [-60, 0];
const [FALL_DB, FALL_MS] = [3, 70];

/**
 * Maps a fader's travel, from 0 to 100, to a value and back. A double click goes to `rest`. With `notches`,
 * it moves in that many steps.
 * @typedef {{value: (travel: number) => number, travel: (value: number) => number,
 *   text: (value: number) => string, rest: number, notches?: number}} Scale
 */

/** @type {(high: number, rest?: number) => Scale} */
export const gainScale = (high, rest = 1) => ({
  value: (travel) => high * (travel / 100) ** 2,
  travel: (gain) => 100 * Math.sqrt(gain / high),
  text: decibels,
  rest,
});

/** 0 dB is three quarters of the way up. */
export const VOLUME = gainScale(16 / 9);
/** A bed is off until something asks for it. */
export const BED = { ...VOLUME, rest: 0 };

/** @type {(range: [number, number], rest: number, text?: Scale["text"]) => Scale} */
export const linearScale = ([low, high], rest, text = short) => ({
  value: (travel) => low + ((high - low) * travel) / 100,
  travel: (value) => (100 * (value - low)) / (high - low),
  text,
  rest,
});

/** @type {typeof linearScale} */
export const octaveScale = ([low, high], rest, text = short) => ({
  value: (travel) => low * (high / low) ** (travel / 100),
  travel: (value) => (100 * Math.log(value / low)) / Math.log(high / low),
  text,
  rest,
});

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** It shows the server's target. Only under a finger, and for a moment after, does it show its own. */
export class Fader {
  #input;
  #readout = element("output", { ariaHidden: true });
  #mark = element("i", { className: "heard", hidden: true });
  #scale = VOLUME;
  #target = 0;
  /** @type {number | undefined} What was last sent from here, until the feed has it. */
  #sent;
  #patience = 0;
  #send;

  /**
   * @param {{name: string, label: string, caption?: string, className?: string, meter?: Meter,
   *   send: (value: number) => void, putBack?: () => void}} options `putBack` is for one whose rest only the
   *   server knows
   */
  constructor({ name, label, caption = label, className = "", meter, send, putBack = () => this.#move(this.#scale.rest) }) {
    this.#send = send;
    this.#input = element("input", { type: "range", min: 0, max: 100, step: "any", name, ariaLabel: label });
    this.#input.oninput = () => this.#move(this.#scale.value(this.#input.valueAsNumber));
    const slot = element("div", { className: "slot" }, ...(meter ? [meter.root] : []), this.#mark, this.#input);
    slot.ondblclick = () => {
      if (this.#input.matches(":disabled")) return;
      this.#sent = undefined;
      putBack();
    };
    this.#followFingers(slot);
    const title = element("span", { title: label, ariaHidden: true }, caption);
    /** @type {HTMLElement} */
    this.root = element("div", { className: `fader ${className}` }, title, slot, this.#readout);
  }

  /**
   * @param {Scale} scale
   * @param {number} target
   * @param {{heard?: number, forbidden?: string | false, note?: string}} options `heard` is where the value really stands
   */
  show(scale, target, { heard = target, forbidden, note = "" } = {}) {
    [this.#scale, this.#target] = [scale, target];
    // Rounded down, or the last step could lie just past the end.
    set(this.#input, { step: scale.notches ? String(Math.floor(1e8 / scale.notches) / 1e6) : "any" });
    if (this.#sent !== undefined && Math.abs(scale.travel(this.#sent) - scale.travel(target)) < 0.01) {
      this.#sent = undefined;
    }
    if (this.#sent === undefined) this.#place(target);
    const isElsewhere = Math.abs(scale.travel(heard) - scale.travel(target)) > 0.5;
    set(this.#mark, { hidden: !isElsewhere });
    if (isElsewhere) this.#mark.style.setProperty("--at", shareOf(scale.travel(heard), [0, 100]));
    const small = isElsewhere ? `now ${scale.text(heard)}` : note;
    if (this.#readout.dataset.note !== small) this.#readout.dataset.note = this.#input.ariaDescription = small;
    forbid(this.#input, forbidden);
  }

  /**
   * A browser's slider jumps to where a finger lands, even one that came to scroll. So on a touch screen the
   * slot takes the finger, and moves the fader by as much as the finger moves along it.
   * @param {HTMLElement} slot
   */
  #followFingers(slot) {
    /** @type {number | undefined} */
    let startTravel;
    onDrag(slot, {
      move: (event, down) => {
        const [right, up] = [event.clientX - down.clientX, down.clientY - event.clientY];
        const { clientWidth: width, clientHeight: height } = slot;
        const [along, across, length] = width > height ? [right, up, width] : [up, right, height];
        if (this.#input.matches(":disabled") || (startTravel === undefined && Math.abs(across) > Math.abs(along))) return;
        const start = startTravel ?? this.#input.valueAsNumber;
        startTravel = start;
        this.#move(this.#scale.value(100 * shareOf(start + (100 * along) / length, [0, 100])));
      },
      end() {
        startTravel = undefined;
      },
    });
  }

  /** @param {number} value */
  #move(value) {
    this.#sent = value;
    this.#place(value);
    this.#send(Number(value.toPrecision(6)));
    clearTimeout(this.#patience);
    this.#patience = setTimeout(() => {
      this.#sent = undefined;
      this.#place(this.#target);
    }, PATIENCE_MS);
  }

  /** @param {number} value */
  #place(value) {
    const travel = 100 * shareOf(this.#scale.travel(value), [0, 100]);
    if (Math.abs(this.#input.valueAsNumber - travel) > 1e-3) this.#input.value = travel;
    set(this.#input, { ariaValueText: this.#scale.text(value) });
    set(this.#readout, { value: this.#scale.text(value) });
  }
}

/** It rises at once, and falls slowly. */
export class Meter {
  #shade = element("i");
  #db = Number.NaN;
  #shownDb = METER_DB[0];
  #timer = 0;

  /** @param {string} label */
  constructor(label) {
    const properties = { className: "meter", role: "meter", ariaLabel: label, ariaValueMin: -96, ariaValueMax: 0 };
    /** @type {HTMLElement} */
    this.root = element("div", properties, this.#shade);
  }

  /** @param {number} db */
  show(db = -96) {
    if (db === this.#db) return;
    this.#db = db;
    this.root.ariaValueNow = String(db);
    this.#approach();
  }

  #approach() {
    clearTimeout(this.#timer);
    const floorDb = Math.max(this.#db, METER_DB[0]);
    this.#shownDb = Math.max(floorDb, this.#shownDb - FALL_DB);
    this.#shade.style.setProperty("--unlit", 1 - shareOf(this.#shownDb, METER_DB));
    if (this.#shownDb > floorDb) this.#timer = setTimeout(() => this.#approach(), FALL_MS);
  }
}
