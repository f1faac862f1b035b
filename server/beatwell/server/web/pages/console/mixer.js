/** Faders for the buses, the speed, and the project's parameters and beds. They follow other clients' moves. */

import { byId, element, spoken } from "../page.js";

const BUSES = ["master", "music", "effects", "ambience"];
const HANDS_OFF_MS = 4000; // a parameter takes about this long to reach its target

/** A scale maps a fader's travel, 0 to 100, to a value and back. */
const GAIN = {
  value: (travel) => (travel / 75) ** 2,
  travel: (gain) => 75 * Math.sqrt(gain),
  text: (gain) => (gain > 0 ? `${(20 * Math.log10(gain)).toFixed(0).replace(/^-0$/, "0")} dB` : "off"),
  rest: 1,
};

const SPEED = {
  value: (travel) => 2 ** (travel / 25 - 2),
  travel: (speed) => 25 * (Math.log2(speed) + 2),
  text: (speed) => `${Math.round(100 * speed)}%`,
  rest: 1,
};

const linear = ({ low, high }) => ({
  value: (travel) => low + ((high - low) * travel) / 100,
  travel: (value) => (100 * (value - low)) / (high - low),
  text: (value) => value.toFixed(high - low > 20 ? 0 : 2),
  rest: low,
});

function fader({ name, colour, scale, read, send }) {
  const input = element("input", { type: "range", min: 0, max: 100, name, ariaLabel: spoken(name) });
  const readout = element("output", { ariaHidden: true });
  let touchedAt = -Infinity;
  const showValue = (value) => {
    input.value = scale.travel(value);
    input.ariaValueText = readout.value = scale.text(value);
  };
  const move = (value) => {
    touchedAt = performance.now();
    showValue(value);
    send(value);
  };
  input.oninput = () => move(scale.value(input.valueAsNumber));
  input.ondblclick = () => move(scale.rest);
  return {
    strip: element("div", { className: `fader ${colour}` }, readout, input, element("span", {}, spoken(name))),
    follow(status) {
      const isHeld = input.matches(":active") || performance.now() - touchedAt < HANDS_OFF_MS;
      if (!isHeld) showValue(read(status));
    },
  };
}

export function mixerPanel(client, commands) {
  let faders = [];
  const bus = (name) => ({
    name,
    colour: "amber",
    scale: GAIN,
    read: (status) => status.volumes[name],
    send: (gain) => commands.setVolume(name, gain),
  });
  const speed = {
    name: "speed",
    colour: "blue",
    scale: SPEED,
    read: (status) => status.speed,
    send: (multiplier) => commands.setSpeed(multiplier),
  };
  const param = ([name, range]) => ({
    name,
    colour: name === "tension" ? "red" : "violet",
    scale: linear(range),
    read: (status) => status.params[name].value,
    send: (value) => (name === "tension" ? commands.setTension(value) : commands.setParam(name, value)),
  });
  const bed = (name) => ({
    name,
    colour: "green",
    scale: GAIN,
    read: (status) => status.beds[name] ?? 0,
    send: (gain) => commands.setBed(name, gain),
  });
  return {
    async load(status) {
      const beds = [...(await client.names("beds")).keys()];
      faders = [...BUSES.map(bus), speed, ...Object.entries(status.params).map(param), ...beds.map(bed)].map(fader);
      byId("faders").replaceChildren(...faders.map(({ strip }) => strip));
    },
    status(status) {
      for (const each of faders) each.follow(status);
    },
  };
}
