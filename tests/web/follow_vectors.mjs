// Prints, for each case of the timing vectors, what the web client's clock gave at each read.
import { readFileSync } from "node:fs";

import { BeatClock } from "../../clients/web/clock.js";

const { cases } = JSON.parse(readFileSync(new URL("../../clients/timing-vectors.json", import.meta.url)));

function follow(steps) {
  const clock = new BeatClock();
  const reads = [];
  let resets = 0;
  const take = {
    poll: (now, sent, whole, fraction, ...rest) => clock.onPoll(sent, now, whole + fraction, ...rest),
    transport: (now, whole, fraction, ...rest) => clock.onTransport(now, whole + fraction, ...rest),
    reset: () => (clock.reset(), resets++),
    read: (now, ...truth) => reads.push([now, clock.beat(now), ...truth, clock.bpm, [resets, clock.run]]),
  };
  for (const [kind, ...values] of steps) take[kind](...values);
  return reads;
}

console.log(JSON.stringify(Object.fromEntries(cases.map(({ name, steps }) => [name, follow(steps)]))));
