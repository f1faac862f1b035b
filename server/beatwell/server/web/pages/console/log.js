/** What this console sent, what the server played for any client, every error, and a line to type on. */

import { ServerError } from "../client/beatwell.js";
import { byId, element } from "../page.js";

const MOST_LINES = 200;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const STATES = ["stopped", "playing", "paused"];

/** For messages that a fader or a drag streams: how many leading arguments say which control it is. */
const STREAMS = { "/volume": 1, "/param": 1, "/bed": 1, "/hunter": 1, "/tension": 0, "/beat/speed": 0 };

const short = (value) => (typeof value === "number" ? Number(value.toFixed(3)) : value);

let unshown = [];

/** A line with the same `stream` as one of the last two takes its place. */
export function addToLog(className, text, args = [], stream = undefined) {
  if (Object.hasOwn(STREAMS, text)) stream = [text, ...args.slice(0, STREAMS[text])].join();
  unshown.push({ className, textContent: [text, ...args.map(short)].join(" "), stream });
  if (unshown.length > MOST_LINES) unshown.shift();
}

const LINES = {
  transport: ({ state, beat, bpm, run }) => [
    "heard",
    STATES[state],
    state ? ["at beat", beat, "and", bpm, "bpm"] : [],
    `${run} ${state}`,
  ],
  terrain: ({ name }) => ["heard", "terrain", [name]],
  sound: ({ name, gain, pan }) => ["heard", name, ["gain", gain, "pan", pan]],
  end: () => ["heard", "end of the track"],
  calibrated: ({ latencyMs }) => ["heard", "latency set to", [Math.round(latencyMs), "ms"]],
  error: ({ text }) => ["error", text],
  connected: ({ restarted }) => ["heard", restarted ? "connected: the server has restarted" : "connected"],
  disconnected: () => ["error", "no server: trying again"],
};

/** As in a cue sheet: spaces divide arguments, and quotes hold a name with spaces. */
function parse(line) {
  return Array.from(
    line.matchAll(/["“]([^"”]*)["”]|'([^']*)'|(\S+)/g),
    ([, double, single, bare]) => double ?? single ?? (NUMBER.test(bare) ? Number(bare) : bare),
  );
}

export function logPanel(client) {
  byId("prompt").onsubmit = async (event) => {
    event.preventDefault();
    const { line } = event.target.elements;
    const [address, ...args] = parse(line.value);
    if (address === undefined) return;
    addToLog("sent", line.value.trim());
    line.select();
    try {
      for (const reply of await client.ask(String(address), ...args)) addToLog("heard", reply.address, reply.args);
    } catch (error) {
      if (!(error instanceof ServerError)) addToLog("error", error.message); // a refusal comes as an event too
    }
  };

  return {
    hear(event) {
      if (event.type in LINES) addToLog(...LINES[event.type](event));
    },
    draw() {
      if (!unshown.length) return;
      const log = byId("log");
      const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
      for (const line of unshown) {
        const twin = line.stream && [...log.children].slice(-2).find((each) => each.stream === line.stream);
        if (twin) twin.textContent = line.textContent;
        else log.append(element("li", line));
      }
      unshown = [];
      while (log.childElementCount > MOST_LINES) log.firstElementChild.remove();
      if (isAtEnd) log.scrollTop = log.scrollHeight;
    },
  };
}
