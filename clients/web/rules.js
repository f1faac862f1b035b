/** What the command table says of each command: whether it is state, and where it goes in a frame. */

/** @typedef {import("./commands.js").Argument} Argument */
/** @typedef {(string | number)[]} Template A path into the game's state. A number stands for that argument. */
/**
 * @typedef {object} Rule
 * @property {Template} [slot] where it is kept, in place of the last command with the same slot
 * @property {Template[]} [forgets]
 * @property {string[]} [traits]
 * @property {number} [inner] for a command that holds another, the index of that one's address
 */

/** @type {Map<string, Rule>} */
const RULES = new Map([
  // generated: rules, by `make references`
  ["/action", { slot: ["action", 0], traits: ["fence", "slow"] }],
  ["/latency", { slot: ["latency"] }],
  ["/ambience/start", { slot: ["cave", "run"], forgets: [["cave"], ["hunter"]], traits: ["slow"] }],
  ["/ambience/stop", { slot: ["cave", "run"], forgets: [["cave"], ["hunter"]] }],
  ["/ambience/pause", { slot: ["cave", "pause"] }],
  ["/ambience/resume", { slot: ["cave", "pause"] }],
  ["/tension", { slot: ["cave", "tension"] }],
  ["/ambience/tension", { slot: ["cave", "tension"] }],
  ["/hunter", { slot: ["hunter", 0] }],
  ["/hunter/remove", { forgets: [["hunter", 0]] }],
  ["/flashlight", { slot: ["cave", "flashlight"] }],
  ["/death", { slot: ["cave", "death"], forgets: [["hunter"]] }],
  ["/track", { traits: ["slow"] }],
  ["/track/map", { traits: ["slow"] }],
  ["/chart", { traits: ["slow"] }],
  ["/emitter/play", { slot: ["sound", 0, 1], traits: ["awaited", "emitter"] }],
  ["/emitter/move", { slot: ["emitter", 0, "place"], traits: ["place", "emitter"] }],
  ["/emitter/jump", { slot: ["emitter", 0, "place"], traits: ["place", "emitter"] }],
  ["/emitter/face", { slot: ["emitter", 0, "face"], traits: ["place", "emitter"] }],
  ["/emitter/reverb", { slot: ["emitter", 0, "reverb"], traits: ["emitter"] }],
  ["/emitter/set", { slot: ["emitter", 0, "set", 1], traits: ["emitter"] }],
  ["/emitter/param", { slot: ["emitter", 0, "param", 1], traits: ["emitter"] }],
  ["/emitter/pause", { slot: ["emitter", 0, "pause"], traits: ["emitter"] }],
  ["/emitter/stop", { forgets: [["sound", 0]], traits: ["emitter"] }],
  ["/emitter/release", { forgets: [["sound", 0]], traits: ["emitter"] }],
  ["/emitter/free", { forgets: [["emitter", 0], ["sound", 0]], traits: ["fence", "emitter"] }],
  ["/emitter/remove", { forgets: [["emitter", 0], ["sound", 0]], traits: ["fence", "emitter"] }],
  ["/listener", { slot: ["listener", "pose"], traits: ["place"] }],
  ["/listener/jump", { slot: ["listener", "place"], traits: ["place"] }],
  ["/hit", { traits: ["slow"] }],
  ["/hit/note", { traits: ["slow"] }],
  ["/hit/release", { traits: ["slow"] }],
  ["/judge", { slot: ["judge", 0] }],
  ["/score", { traits: ["slow"] }],
  ["/language", { slot: ["language"] }],
  ["/beat/tap", { traits: ["slow"] }],
  ["/beat/hold", { slot: ["hold"] }],
  ["/beat/nudge", { slot: ["music", "nudge"], traits: ["slow"] }],
  ["/metronome", { slot: ["metronome"] }],
  ["/link", { slot: ["link"], traits: ["slow"] }],
  ["/set", { slot: ["setting", 0] }],
  ["/unset", { slot: ["setting", 0] }],
  ["/snapshot", { slot: ["snapshot", 0] }],
  ["/volume", { slot: ["volume", 0] }],
  ["/mute", { slot: ["mute", 0] }],
  ["/solo", { slot: ["solo", 0], traits: ["slow"] }],
  ["/unsolo", { slot: ["unsolo"], forgets: [["solo"]], traits: ["slow"] }],
  ["/bus/pause", { slot: ["pause", 0], traits: ["slow"] }],
  ["/bus/stop", { slot: ["silence", 0], traits: ["slow"] }],
  ["/panic", { slot: ["panic"], forgets: [["music"], ["loop"], ["play"], ["sound"]], traits: ["jumps", "slow"] }],
  ["/muffle", { slot: ["muffle"] }],
  ["/headphones", { slot: ["headphones"] }],
  ["/music", { slot: ["music", "track"], traits: ["standing", "slow"] }],
  ["/loop/start", { slot: ["loop", 0, "start"] }],
  ["/loop/stop", { slot: ["loop", 0, "stop"] }],
  ["/restore", { inner: 1 }],
  ["/beat/rejoin", { traits: ["slow"] }],
  ["/emitter/await", { traits: ["emitter"] }],
  ["/terrain", { slot: ["music", "terrain"], traits: ["slow"] }],
  ["/zones", { slot: ["music", "zones"], traits: ["slow"] }],
  ["/fever", { slot: ["music", "fever"], traits: ["slow"] }],
  ["/scene", { traits: ["slow"] }],
  ["/reset", { forgets: [["action"], ["bed"], ["cave"], ["emitter"], ["headphones"], ["hold"], ["hunter"], ["judge"], ["language"], ["listener"], ["loop"], ["metronome"], ["muffle"], ["music"], ["mute"], ["panic"], ["param"], ["pause"], ["play"], ["setting"], ["silence"], ["snapshot"], ["solo"], ["sound"], ["stop"], ["unsolo"], ["volume"]], traits: ["fence", "jumps", "slow"] }],
  ["/list", { traits: ["slow"] }],
  ["/list/page", { traits: ["slow"] }],
  ["/status", { traits: ["slow"] }],
  ["/play", { slot: ["play", 0] }],
  ["/stop", { slot: ["stop", 0], forgets: [["play", 0]] }],
  ["/param", { slot: ["param", 0] }],
  ["/bed", { slot: ["bed", 0] }],
  ["/beat/start", { slot: ["music", "track"], forgets: [["music"]], traits: ["jumps", "slow"] }],
  ["/beat/stop", { slot: ["music", "track"], forgets: [["music"], ["loop"]], traits: ["jumps", "slow"] }],
  ["/beat/pause", { slot: ["music", "pause"], traits: ["slow"] }],
  ["/beat/resume", { slot: ["music", "pause"], traits: ["slow"] }],
  ["/beat/seek", { slot: ["music", "seek"], traits: ["jumps", "slow"] }],
  ["/beat/loop", { slot: ["music", "loop"], traits: ["slow"] }],
  ["/beat/speed", { slot: ["music", "speed"], traits: ["slow"] }],
  ["/beat/bpm", { slot: ["music", "speed"], traits: ["slow"] }],
  ["/at", { traits: ["timed"], inner: 1 }],
  ["/next/beat", { inner: 0 }],
  ["/next/bar", { inner: 0 }],
  ["/next/bars", { inner: 1 }],
  ["/next/section", { inner: 0 }],
  // generated: end
]);

/**
 * The command's rule, and its arguments with those that are parts of the address.
 * @param {string} address
 * @param {Argument[]} args
 * @returns {[Rule, Argument[]]}
 */
export function ruleOf(address, args) {
  const exact = RULES.get(address);
  if (exact) return [exact, args];
  const parts = address.replace(/\/+$/, "").split("/");
  for (const length of [3, 2]) {
    const rule = RULES.get(parts.slice(0, length).join("/").toLowerCase());
    const rest = parts.slice(length);
    if (rule) return [rule, [...(rest.length && rule.inner === 0 ? [`/${rest.join("/")}`] : rest), ...args]];
  }
  return [{}, args];
}

/**
 * Whether it, or the command that it holds, is one of which a packet may have only a few.
 * @param {string} address
 * @param {Argument[]} args
 * @returns {boolean}
 */
export function isSlow(address, args) {
  const [{ traits = [], inner = Infinity }, words] = ruleOf(address, args);
  return inner < words.length ? isSlow(String(words[inner]), words.slice(inner + 1)) : traits.includes("slow");
}

/**
 * The same for each way of writing a name or an id.
 * @param {Argument} name
 */
export const keyOf = (name) =>
  typeof name === "string"
    ? name
        .trim()
        .replace(/[\s_-]+/g, "-")
        .toLowerCase()
    : Number(name).toFixed(0);

/**
 * It ends before the first argument that was left out.
 * @param {Template} template
 * @param {Argument[]} args
 */
export function pathOf(template, args) {
  const path = [];
  for (const part of template) {
    if (typeof part === "number" && part >= args.length) break;
    path.push(typeof part === "number" ? keyOf(args[part]) : part);
  }
  return path;
}
