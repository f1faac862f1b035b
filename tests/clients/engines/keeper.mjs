/** Gives the lines of steps.txt to a state and a frame, and prints their commands and packets in hex. */

import { readFileSync } from "node:fs";
import { Frame } from "../../../clients/web/frame.js";
import { encode } from "../../../clients/web/osc.js";
import { GameState } from "../../../clients/web/state.js";

const read = (word) => (word[0] === "'" ? word.slice(1) : JSON.parse(word));
const printPackets = (packets) => console.log(">", ...packets.map((packet) => Buffer.from(packet).toString("hex")));
const print = (commands) => printPackets(commands.map(([address, ...args]) => encode(address, args)));

let state;
const frame = new Frame();
const steps = {
  new: () => {
    state = new GameState();
  },
  send: (now, address, ...args) => state.remember(address, args, now),
  poll: (sent, beat) => state.onPoll(sent, beat ?? -Infinity),
  track: (track) => Object.assign(state, { track }),
  finished: (id) => state.onFinished(id),
  restore: (now, restarted, beat) => print(state.restoring(now, restarted === 1, beat)),
  refusal: (now, text) => print(state.onRefusal(text, now)),
  "give up": () => print([["/ids", ...state.giveUp()]]),
  add: (address, ...args) => frame.add(address, args),
  take: () => printPackets(frame.take()),
};
for (const line of readFileSync("steps.txt", "utf8").trimEnd().split("\n")) {
  const [kind, ...words] = line.split("\t").map(read);
  steps[kind](...words);
}
