/** Joins the panels to the feed, which is all that they draw, and to the client that sends their commands. */

import { Client } from "../client/beatwell.js";
import { Feed } from "../feed.js";
import { CLIENT_OPTIONS, eachFrame, isLit, light, showLink } from "../page.js";
import { busesPanel } from "./buses.js";
import { calibrationPanel } from "./calibration.js";
import { changesPanel } from "./changes.js";
import { deskPanel } from "./desk.js";
import { dialoguePanel } from "./dialogue.js";
import { displayPanel, serverPanel } from "./display.js";
import { emitterPanel } from "./emitter.js";
import { inspectorPanel } from "./inspector.js";
import { listenPanel } from "./listen.js";
import { addToLog, logPanel } from "./log.js";
import { loopsPanel } from "./loops.js";
import { loudnessPanel } from "./loudness.js";
import { mapPanel } from "./map.js";
import { musicPanel, transportPanel, waitingPanel } from "./music.js";
import { showNotices, toast } from "./notices.js";
import { profilerPanel } from "./profiler.js";
import { radarPanel } from "./radar.js";
import { snapshotsPanel } from "./snapshots.js";
import { songPanel } from "./song.js";
import { actionsPanel, soundsPanel } from "./sounds.js";
import { tempoPanel } from "./tempo.js";
import { treePanel } from "./tree.js";
import { showView } from "./views.js";
import { byId } from "./widgets.js";

/** @import { Console, Panel, State } from "./state.js" */

/** @type {(keyof State)[]} Followed in every view, and by a hidden tab. */
const ALWAYS = ["server", "project", "files", "transport", "packs"];
const FEED_TURN_MS = 50;

const client = new Client(CLIENT_OPTIONS);
const feed = new Feed(() => {
  isStale = true;
});
/** The page is drawn once a frame at most, so a slow machine skips states and never falls behind. */
let isStale = false;
/** @type {Map<Panel, unknown[]>} The parts as each panel last drew them. */
const drawn = new Map();
let inView = showView();

let hurriedAt = -Infinity;

/** Has the feed read as soon as the server has run what was sent. The two sockets keep no order between them. */
async function showResult() {
  if (performance.now() - hurriedAt < FEED_TURN_MS) return;
  hurriedAt = performance.now();
  await client.ask("/sync").catch(() => {}); // a lost server has its own notice
  feed.hurry();
}

/** @type {Console} */
const app = {
  client,
  send(address, ...args) {
    if (!feed.isLive) return;
    addToLog("sent", address, args);
    client.send(address, ...args);
    showResult();
  },
  sendTogether(messages) {
    if (!feed.isLive) return;
    for (const [address, ...args] of messages) addToLog("sent", address, args);
    client.bundle((/** @type {Client} */ commands) => {
      for (const message of messages) commands.send(...message);
    });
    showResult();
  },
  state: () => /** @type {State} */ (feed.state),
  beat: () => app.state().transport.stepped_beat ?? client.beat(),
  showsBuiltIns: () => app.state().project.is_built_in || isLit(byId("built-ins")),
  names(kind, isInUse = () => false) {
    const { own, built_in } = app.state().project;
    const builtIn = built_in[kind] ?? [];
    return [...(own[kind] ?? []), ...(app.showsBuiltIns() ? builtIn : builtIn.filter(isInUse))];
  },
  redraw() {
    drawn.clear();
    isStale = true;
  },
};

/** @type {Panel[]} */
const panels = [
  displayPanel,
  listenPanel,
  transportPanel,
  musicPanel,
  loopsPanel,
  deskPanel,
  radarPanel,
  actionsPanel,
  soundsPanel,
  treePanel,
  dialoguePanel,
  logPanel,
  busesPanel,
  loudnessPanel,
  inspectorPanel,
  snapshotsPanel,
  changesPanel,
  songPanel,
  tempoPanel,
  waitingPanel,
  mapPanel,
  emitterPanel,
  profilerPanel,
  calibrationPanel,
  serverPanel,
].map((makePanel) => makePanel(app));

const shownPanels = () => panels.filter(({ id }) => !id || inView.includes(id));

/** @param {Panel} panel */
const partsOf = ({ parts, of }) => parts.map((name) => (of?.[name] ? `${name}:${encodeURIComponent(of[name]() ?? "")}` : name));

function follow() {
  feed.follow([...ALWAYS, ...(document.hidden ? [] : shownPanels().flatMap(partsOf))]);
}

function draw() {
  const { state, isLive } = feed;
  isStale = false;
  showNotices(state, isLive);
  if (!state) return;
  byId("built-ins").hidden = state.project.is_built_in;
  for (const panel of shownPanels()) {
    const parts = panel.parts.map((name) => state[name]);
    const before = drawn.get(panel);
    if (parts.includes(/** @type {any} */ (undefined))) {
      drawn.delete(panel);
    } else if (!before || parts.some((part, index) => part !== before[index])) {
      drawn.set(panel, parts);
      if (panel.id && panel.isWanted) byId(panel.id).hidden = !panel.isWanted(state);
      panel.draw?.(state);
    }
  }
  follow(); // a panel may have chosen another sound or emitter
}

/** Controls need both: the client to send on, and the feed to show what came of it. */
function showConnection() {
  const connected = Boolean(feed.isLive) && client.connected;
  if (byId("controls").disabled === connected) byId("controls").disabled = !connected;
  if (connected || feed.isLive === false) showLink({ connected });
}

function toggleBuiltIns() {
  light(byId("built-ins"), !isLit(byId("built-ins")));
  app.redraw();
}

byId("built-ins").onclick = toggleBuiltIns;
addEventListener("hashchange", () => {
  inView = showView();
  follow();
  app.redraw();
});
addEventListener("resize", app.redraw);
document.addEventListener("visibilitychange", follow);
follow();

eachFrame(() => {
  for (const event of client.events()) {
    if (event.type === "disconnected" && feed.isLive && !client.connected) feed.lose();
    if (event.type === "error" && !inView.includes("messages")) toast(event.text, "red");
    for (const panel of panels) panel.hear?.(event);
  }
  showConnection();
  if (isStale) draw();
  for (const panel of shownPanels()) if (feed.state && drawn.has(panel)) panel.animate?.(feed.state);
});
