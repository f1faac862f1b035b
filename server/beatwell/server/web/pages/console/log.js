/** What this console sent, what the server played for any client, every error, and a line to type on. */

import { ServerError } from "../client/beatwell.js";
import { element } from "../page.js";
import { byId } from "./widgets.js";

/** @import { Console, Panel } from "./state.js" */
/** @typedef {[className: string, text: string, args?: unknown[], stream?: string]} Line */

const MOST_LINES = 200;
const REFRESH_MS = 100;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const STATES = ["stopped", "playing", "paused"];

/** @type {Record<string, number>} For what a fader or a drag streams: how many arguments say which it is. */
const STREAMS = {
  "/volume": 1,
  "/param": 1,
  "/bed": 1,
  "/set": 1,
  "/snapshot": 1,
  "/hunter": 1,
  "/emitter/move": 1,
  "/emitter/face": 1,
  "/emitter/param": 2,
  "/listener": 0,
  "/beat/speed": 0,
};

const rounded = (/** @type {unknown} */ value) => (typeof value === "number" ? Number(value.toFixed(3)) : value);

/** @type {{className: string, textContent: string, stream?: string}[]} */
let unshown = [];

/**
 * A line with the same `stream` as one of the last two takes its place.
 * @param {Line} line
 */
export function addToLog(...[className, text, args = [], stream]) {
  const line = {
    className,
    textContent: [text, ...args.map(rounded)].join(" "),
    stream: Object.hasOwn(STREAMS, text) ? [text, ...args.slice(0, STREAMS[text])].join() : stream,
  };
  if (line.stream && unshown.at(-1)?.stream === line.stream) unshown.pop();
  unshown.push(line);
  if (unshown.length > MOST_LINES) unshown.shift();
}

/** @type {Record<string, (event: any) => Line>} */
const LINES = {
  transport: ({ state, beat, bpm, run }) => [
    "heard",
    STATES[state],
    state ? ["at beat", beat, "and", bpm, "bpm"] : [],
    `${run} ${state}`,
  ],
  terrain: ({ name }) => ["heard", "terrain", [name]],
  section: ({ name }) => ["heard", "section", [name]],
  sound: ({ name, gain, pan }) => ["heard", `${name} gain`, [gain, "pan", pan]],
  line: ({ name, seconds }) => (seconds ? ["heard", "line", [name, "of", seconds, "s"]] : ["heard", "line", [name, "is cut short"]]),
  end: () => ["heard", "end of the track"],
  calibrated: ({ latencyMs }) => ["heard", "latency set to", [Math.round(latencyMs), "ms"]],
  error: ({ text }) => ["error", text],
  connected: ({ restarted }) => ["heard", restarted ? "connected: the server has restarted" : "connected"],
  disconnected: () => ["error", "no server: trying again"],
};

/**
 * As in a cue sheet: spaces divide arguments, and quotes hold a name with spaces.
 * @param {string} line
 */
function parse(line) {
  return Array.from(
    line.matchAll(/["“]([^"”]*)["”]|'([^']*)'|(\S+)/g),
    ([, double, single, bare]) => double ?? single ?? (NUMBER.test(bare) ? Number(bare) : bare),
  );
}

/** @type {(app: Console) => Panel} */
export function logPanel({ client }) {
  const log = byId("log");
  let followsNewest = true;
  let shownAt = 0;
  const scrollToNewest = () => {
    if (followsNewest) log.scrollTop = log.scrollHeight;
  };
  log.onscrollend = () => {
    if (log.clientHeight) followsNewest = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  };
  new ResizeObserver(scrollToNewest).observe(log);

  byId("prompt").onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const line = byId("line");
    const [address, ...args] = parse(line.value);
    if (address === undefined) return;
    addToLog("sent", line.value.trim());
    followsNewest = true;
    line.select();
    try {
      for (const reply of await client.ask(String(address), ...args)) addToLog("heard", reply.address, reply.args);
    } catch (error) {
      // A refusal comes as an event too.
      if (!(error instanceof ServerError)) addToLog("error", /** @type {Error} */ (error).message);
    }
  };

  return {
    id: "messages",
    parts: [],
    draw: scrollToNewest,
    hear(event) {
      if (event.type in LINES) addToLog(...LINES[event.type](event));
    },
    animate() {
      if (!unshown.length || performance.now() - shownAt < REFRESH_MS) return;
      followsNewest &&= log.scrollHeight - log.scrollTop - log.clientHeight < 20;
      for (const line of unshown) {
        const twin = line.stream && [...log.children].slice(-2).find((each) => each.stream === line.stream);
        if (twin) twin.textContent = line.textContent;
        else log.append(element("li", line));
      }
      [unshown, shownAt] = [[], performance.now()];
      while (log.childElementCount > MOST_LINES) log.firstElementChild.remove();
      scrollToNewest();
    },
  };
}
