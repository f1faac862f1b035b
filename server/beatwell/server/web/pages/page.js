/** What the console and the games all need from the browser. Text only ever enters a page as text. */

import "./touch.js";

/** These pages show what a restarted server has, so their client does not restore what they sent before. */
export const CLIENT_OPTIONS = { url: location.origin, restores: false };

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves the page alone when nothing changed, so it is cheap at frame rate and quiet to a screen reader. */
export function show(id, text) {
  const target = byId(id);
  if (target.textContent !== String(text)) target.textContent = text;
}

export const isLit = (button) => button.getAttribute("aria-pressed") === "true";

export function light(button, on) {
  if (button.getAttribute("aria-pressed") !== String(Boolean(on))) button.setAttribute("aria-pressed", Boolean(on));
}

export const spoken = (name) => name.replaceAll("-", " ");

/** How long ago an input event really happened. */
export const ageSeconds = (event) => Math.max(0, performance.now() - event.timeStamp) / 1000;

/** Acts as the finger or key goes down: a click waits for it to come up, which is late for a drum. */
export function onStrike(target, act) {
  target.addEventListener("pointerdown", (event) => event.button === 0 && !target.disabled && act(event));
  target.addEventListener("keydown", (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    if (!event.repeat) act(event);
  });
  target.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  target.addEventListener("click", (event) => event.detail === 0 && act(event)); // from a screen reader
}

/** Calls `actions[key]`, in lower case, unless the key is being typed or is part of a browser's shortcut. */
export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const isForList = event.target.matches?.("select") && !/^\S$/.test(key);
    const isTyping = isForList || event.target.matches?.("textarea:read-write, input:not([type]), input[type=number]");
    if (!Object.hasOwn(actions, key) || isTyping || event.defaultPrevented) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) actions[key](event);
  });
}

export function eachFrame(draw) {
  requestAnimationFrame(function frame() {
    requestAnimationFrame(frame);
    draw();
  });
}

/** The canvas's context, cleared, sharp on any screen, and measured in CSS pixels. */
export function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return { context, width, height };
}

export function showLink(client) {
  show("link", client.connected ? "Connected" : "No server");
  byId("link").classList.toggle("online", client.connected);
  document.body.classList.toggle("offline", !client.connected);
}
