/** Joins the panels to one client. Each may have `load()`, `status(status)`, `hear(event)` and `draw()`. */

import { BeatwellError, Client, Commands } from "../client/beatwell.js";
import { eachFrame, showLink } from "../page.js";
import { calibrationPanel } from "./calibration.js";
import { displayPanel, refreshLevels } from "./display.js";
import { addToLog, logPanel } from "./log.js";
import { mixerPanel } from "./mixer.js";
import { musicPanel } from "./music.js";
import { radarPanel } from "./radar.js";
import { soundsPanel } from "./sounds.js";

const STATUS_MS = 250;
const LEVELS_MS = 50;

const client = new Client({ url: location.origin });
let commandsSent = 0;
let loadedReloads;

const commands = new Commands((address, args) => {
  commandsSent += 1;
  addToLog("sent", address, args);
  client.send(address, ...args);
});

const panels = [displayPanel, musicPanel, mixerPanel, radarPanel, soundsPanel, calibrationPanel, logPanel].map(
  (makePanel) => makePanel(client, commands),
);

async function refreshStatus() {
  const sentBefore = commandsSent;
  const status = await client.status();
  if (status.reloads !== loadedReloads) {
    await Promise.all(panels.map((panel) => panel.load?.(status)));
    loadedReloads = status.reloads;
  }
  // A status that a command has overtaken would put its control back for a moment.
  for (const panel of panels) panel.status?.(status, { isStale: commandsSent !== sentBefore });
}

/** One request at a time, and none from a hidden tab. */
async function repeat(ask, pauseMs) {
  try {
    if (client.connected && !document.hidden) await ask();
  } catch (error) {
    if (!(error instanceof BeatwellError)) throw error;
  } finally {
    setTimeout(repeat, pauseMs, ask, pauseMs);
  }
}

repeat(refreshStatus, STATUS_MS);
repeat(refreshLevels, LEVELS_MS);

eachFrame(() => {
  for (const event of client.events()) {
    if (event.type === "connected" && event.restarted) loadedReloads = undefined;
    for (const panel of panels) panel.hear?.(event);
  }
  showLink(client);
  for (const panel of panels) panel.draw?.();
});
