/** A browser makes no click of a tap while another finger is down. This module does, for every control. */

const TAP_PIXELS = 12;

/** @type {Map<number, {down: PointerEvent, hasCompany: boolean, hasMoved: boolean}>} */
const fingers = new Map();

/** @param {PointerEvent} down */
function land(down) {
  if (down.isPrimary) fingers.clear();
  fingers.set(down.pointerId, { down, hasCompany: false, hasMoved: false });
  if (fingers.size > 1) for (const finger of fingers.values()) finger.hasCompany = true;
}

/** @param {PointerEvent} event */
function move({ pointerId, clientX, clientY }) {
  const finger = fingers.get(pointerId);
  if (finger) finger.hasMoved ||= Math.hypot(clientX - finger.down.clientX, clientY - finger.down.clientY) > TAP_PIXELS;
}

/** @param {PointerEvent} event */
function lift({ type, pointerId, clientX, clientY }) {
  const finger = fingers.get(pointerId);
  fingers.delete(pointerId);
  if (type === "pointercancel" || !finger?.hasCompany || finger.hasMoved) return;
  const control = /** @type {Element} */ (finger.down.target).closest("button:enabled, a, label");
  control?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1, clientX, clientY }));
}

for (const [type, handle] of Object.entries({ pointerdown: land, pointermove: move, pointerup: lift, pointercancel: lift })) {
  const listener = (/** @type {any} */ event) => event.pointerType === "touch" && handle(event);
  addEventListener(type, listener, { capture: true });
}
