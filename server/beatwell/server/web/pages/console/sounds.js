/** A pad for each sound, which lights when that sound is heard, whoever played it. */

import { byId, element, onStrike, spoken } from "../page.js";

const LIT = { offset: 0, color: "#15120c", boxShadow: "inset 0 0 0 60px var(--glow), 0 0 16px var(--glow)" };

export function soundsPanel(client, commands) {
  let pads = new Map();

  function soundPad(name) {
    const pad = element("button", { className: "pad", value: name }, spoken(name));
    onStrike(pad, () => commands.play(name));
    return [name, pad];
  }

  return {
    async load() {
      pads = new Map(Array.from((await client.names("sounds")).keys(), soundPad));
      byId("sound-pads").replaceChildren(...pads.values());
    },
    hear(event) {
      const isFresh = client.now() - event.heardAt < 1; // a tab that was hidden has many to catch up on
      if (event.type === "sound" && isFresh) pads.get(event.name)?.animate([LIT, { ...LIT, offset: 0.3 }], 400);
    },
  };
}
