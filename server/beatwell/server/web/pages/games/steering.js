/** The directions that keys and fingers hold down. It times its own repeats, as a system's stop at any other key. */

import { onKeys, onStrike } from "../page.js";

const REPEAT_SECONDS = 0.25;
const LETTERS = { up: "w", left: "a", down: "s", right: "d" };

/** @typedef {keyof typeof LETTERS} Direction */

/**
 * Each direction has a button with its name as the id.
 * @param {(direction: Direction) => void} step Called for each press, and at each frame while one is held
 * @returns {() => void} To call at each frame
 */
export function steer(step) {
  /** @type {Map<string | number, Direction>} By key code or pointer id. The last one steers. */
  const held = new Map();
  let repeatsAt = 0;

  /** @type {(holder: string | number, direction: Direction) => void} */
  function hold(holder, direction) {
    if (!held.size) repeatsAt = performance.now() + 1000 * REPEAT_SECONDS;
    held.delete(holder);
    held.set(holder, direction);
  }

  for (const direction of /** @type {Direction[]} */ (Object.keys(LETTERS))) {
    const press = (/** @type {KeyboardEvent} */ { code }) => {
      hold(code, direction);
      step(direction);
    };
    onKeys({ [LETTERS[direction]]: press, [`arrow${direction}`]: press });
    const arrow = /** @type {HTMLElement} */ (document.getElementById(direction));
    onStrike(arrow, () => step(direction));
    arrow.onpointerdown = ({ pointerId, button }) => button === 0 && hold(pointerId, direction);
    arrow.onpointerup = arrow.onpointercancel = arrow.onpointerleave = ({ pointerId }) => held.delete(pointerId);
    arrow.oncontextmenu = (event) => event.preventDefault();
  }
  // macOS sends no keyup for a key that is let go while Command is down.
  addEventListener("keyup", ({ code, key }) => (key === "Meta" ? held.clear() : held.delete(code)));
  addEventListener("blur", () => held.clear());

  return () => {
    const direction = [...held.values()].at(-1);
    if (direction && performance.now() >= repeatsAt) step(direction);
  };
}
