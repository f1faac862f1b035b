/** What the panels are made of. Text only ever enters the page as text. */

import { element, onKeys, spoken } from "../page.js";

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * Leaves the page alone if nothing changed, so it is cheap at frame rate and quiet to a screen reader.
 * @param {any} target
 * @param {Record<string, unknown>} properties
 */
export function set(target, properties) {
  for (const [name, value] of Object.entries(properties)) if (target[name] !== value) target[name] = value;
}

/**
 * Disables a control and says why, or with no reason enables it.
 * @param {HTMLElement} control
 * @param {string | false | undefined} reason
 */
export function forbid(control, reason) {
  control.dataset.title ??= control.title;
  set(control, { disabled: Boolean(reason), title: reason || control.dataset.title });
}

/**
 * A key that presses a button in any view.
 * @param {string} key
 * @param {(event: KeyboardEvent) => void} act
 */
export function shortcut(key, act) {
  onKeys({ [key]: (/** @type {KeyboardEvent} */ event) => byId("controls").disabled || act(event) });
}

/**
 * A button for a name of the project.
 * @param {string} className
 * @param {string} name
 * @param {() => void} [onclick]
 * @returns {HTMLButtonElement}
 */
export function namedButton(className, name, onclick) {
  const pieces = name.split(/(?<=\/)/).flatMap((piece) => [element("wbr"), spoken(piece)]);
  return element("button", { type: "button", className, value: name, title: spoken(name), onclick }, ...pieces.slice(1));
}

const LIT = { offset: 0, color: "#15120c", boxShadow: "inset 0 0 0 60px var(--glow), 0 0 16px var(--glow)" };

/**
 * Lights something for a moment as its sound is heard.
 * @param {HTMLElement} target
 * @param {number} ageSeconds A tab that was hidden has many old sounds to catch up on, which are passed over
 */
export function flash(target, ageSeconds) {
  if (ageSeconds > 1 || target.closest("#parked")) return;
  for (const earlier of target.getAnimations()) earlier.cancel();
  target.animate([LIT, { ...LIT, offset: 0.3 }], 400);
}

/**
 * Acts as a mouse button or a key goes down. A finger acts as it lifts, so that a swipe only scrolls.
 * @param {HTMLElement} target
 * @param {() => void} act
 */
export function onPress(target, act) {
  let isTouch = false;
  target.onpointerdown = (event) => {
    isTouch = event.pointerType !== "mouse";
    if (!isTouch && event.button === 0 && !target.matches(":disabled")) act();
  };
  target.onclick = (event) => (isTouch || event.detail === 0) && act();
}

/**
 * Follows a pointer from where it goes down on the target. `end` follows a tap too.
 * @param {HTMLElement} target
 * @param {{move: (event: PointerEvent, down: PointerEvent) => void, end: () => void}} handlers
 */
export function onDrag(target, { move, end }) {
  const DRAG_PIXELS = 4;
  /** @type {PointerEvent | undefined} */
  let down;
  let wasDragged = false;
  target.onpointerdown = (event) => {
    if (event.button !== 0 || event.target instanceof HTMLInputElement || target.matches(":disabled")) return;
    target.setPointerCapture(event.pointerId);
    [down, wasDragged] = [event, false];
  };
  target.onpointermove = (event) => {
    if (!down) return;
    wasDragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PIXELS;
    if (wasDragged) move(event, down);
  };
  target.onlostpointercapture = () => {
    if (down) end();
    down = undefined;
  };
}

/** @type {Record<string, [right: number, down: number]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Keeps one child of `parent` for each key, in order. A child lasts as long as its key, and so keeps the
 * focus and the finger that is on it.
 * @template {HTMLElement | {root: HTMLElement}} Child
 * @param {HTMLElement} parent
 * @param {(key: string) => Child} make
 * @returns {(keys: string[]) => Map<string, Child>}
 */
export function keyed(parent, make) {
  /** @type {Map<string, Child>} */
  let children = new Map();
  const rootOf = (/** @type {HTMLElement | {root: HTMLElement}} */ child) => ("root" in child ? child.root : child);
  return (keys) => {
    const before = children;
    children = new Map(keys.map((key) => [key, before.get(key) ?? make(key)]));
    for (const [key, child] of before) if (!children.has(key)) rootOf(child).remove();
    let next = parent.firstChild;
    for (const root of Array.from(children.values(), rootOf)) {
      if (root === next) next = next.nextSibling;
      else parent.insertBefore(root, next);
    }
    return children;
  };
}

/** @typedef {[left: string, right: string, className?: string]} Row */

/**
 * Fills a list with rows of two texts each.
 * @param {HTMLElement} list An `ol`, or a `dl`
 * @param {Row[]} rows
 */
export function showRows(list, rows) {
  const [row, first, second] = list.tagName === "DL" ? ["div", "dt", "dd"] : ["li", "span", "span"];
  while (list.children.length > rows.length) list.lastElementChild?.remove();
  rows.forEach(([left, right, className = ""], index) => {
    const line = list.children[index] ?? list.appendChild(element(row, {}, element(first), element(second)));
    set(line, { className });
    set(line.children[0], { textContent: left });
    set(line.children[1], { textContent: right });
  });
}

/**
 * @param {number} value
 * @param {[number, number]} range
 */
export const shareOf = (value, [low, high]) => Math.min(1, Math.max(0, (value - low) / (high - low)));

/** @param {number} value */
export const short = (value) => String(Number(Math.abs(value) < 1000 ? value.toPrecision(3) : value.toFixed(0)));

/** @param {number} gain */
export const decibels = (gain) => (gain > 0 ? `${Math.round(20 * Math.log10(gain)) + 0} dB` : "off");
