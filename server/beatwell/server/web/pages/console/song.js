/** The playing track from end to end: its bars, sections, meter and tempo, the loop and the playhead. */

import { freshContext, light, show, spoken } from "../page.js";
import { barAt, lapStart, positionText, sectionSpans } from "./form.js";
import { launch, launchTogether, STOPPED, showPad, waitingFor } from "./launching.js";
import { byId, forbid, keyed, namedButton, set, shareOf, short, shortcut } from "./widgets.js";

/** @import { Console, Panel, Song, Transport } from "./state.js" */

const RULER_PIXELS = 22;
const METER_PIXELS = 20;
const TEMPO_SHARE = 0.3;
const LEAST_BAR_PIXELS = 30;
const LOOP_BARS = 4;
const [BLUE, AMBER, GREEN, PRINT] = ["#4fc3ff", "#ffb03a", "#4be39a", "#a3a6ad"];

/**
 * Writes labels from left to right, and leaves out those that would overlap or be cut off.
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 * @param {number} y
 * @param {number} width
 * @param {[x: number, text: string][]} labels
 */
function drawLabels(context, colour, y, width, labels) {
  context.fillStyle = colour;
  let free = 0;
  for (const [x, text] of labels) {
    const end = x + 6 + context.measureText(text).width;
    if (x < free || end > width) continue;
    context.fillText(text, x + 5, y);
    free = end + 4;
  }
}

/**
 * @param {Song} song
 * @param {Transport} transport
 */
function drawLanes(song, transport) {
  const { context, width, height } = freshContext(byId("lanes"));
  if (!transport.track) return;
  const x = (/** @type {number} */ beat) => Math.round((width * beat) / song.end);
  const meterTop = height - METER_PIXELS;
  const tempoTop = Math.round(meterTop - TEMPO_SHARE * height);
  Object.assign(context, { font: "12px monospace", textBaseline: "middle" });

  /** @type {[number, string][]} */
  const barLabels = [];
  const bars = barAt(song, song.end).number;
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2((bars * LEAST_BAR_PIXELS) / width)));
  context.fillStyle = "#ffffff14";
  for (let bar = barAt(song, 0); bar.start < song.end; bar = barAt(song, bar.end)) {
    if (bar.number % stride) continue;
    context.fillRect(x(bar.start), 0, 1, height);
    barLabels.push([x(bar.start), String(bar.number + 1)]);
  }
  for (const y of [RULER_PIXELS, meterTop]) context.fillRect(0, y, width, 1);
  if (transport.loop) {
    const [from, to] = transport.loop.map((beat) => x(beat - lapStart(song, transport.loop?.[0] ?? 0)));
    context.fillStyle = `${GREEN}44`;
    context.fillRect(from, 0, to - from, RULER_PIXELS);
    context.fillStyle = GREEN;
    context.fillRect(from, 0, to - from, 3);
  }
  drawLabels(context, PRINT, RULER_PIXELS / 2 + 2, width, barLabels);

  const queued = waitingFor(transport, "/beat/seek");
  const [top, tall] = [RULER_PIXELS + 6, tempoTop - RULER_PIXELS - 10];
  const whole = { name: transport.title ?? "", from: 0, to: song.end };
  for (const { name, from, to } of song.sections.length ? sectionSpans(song) : [whole]) {
    const isOn = name === transport.section;
    context.beginPath();
    context.roundRect(x(from) + 1.5, top + 0.5, Math.max(1, x(to) - x(from) - 3), tall, 5);
    context.fillStyle = isOn ? BLUE : "#16303f";
    context.strokeStyle = queued.includes(name) ? "#fff" : `${BLUE}66`;
    context.fill();
    context.stroke();
    drawLabels(context, isOn ? "#08131a" : BLUE, top + tall / 2, x(to) - 3, [[x(from) + 2, spoken(name)]]);
  }

  const tempos = song.tempos.filter(([beat]) => beat < song.end);
  const bpms = tempos.map(([, bpm]) => bpm);
  /** @type {[number, number]} */
  const span = [Math.min(...bpms) * 0.95, Math.max(...bpms) * 1.05];
  context.beginPath();
  tempos.forEach(([beat, bpm], index) => {
    const y = meterTop - 2 - shareOf(bpm, span) * (meterTop - tempoTop - 18);
    context.lineTo(x(beat), y);
    context.lineTo(x(tempos[index + 1]?.[0] ?? song.end), y);
  });
  context.strokeStyle = AMBER;
  context.stroke();
  context.lineTo(width, meterTop);
  context.lineTo(0, meterTop);
  context.fillStyle = `${AMBER}1c`;
  context.fill();
  drawLabels(context, AMBER, tempoTop + 8, width, tempos.map(([beat, bpm]) => [x(beat), `${short(bpm)} bpm`]));
  for (const { beat, command } of transport.waiting.filter(({ command }) => command[0] === "/music")) {
    const [at, label] = [x(beat - lapStart(song, beat - 1e-3)), `→ ${spoken(String(command[1]))}`];
    context.fillStyle = "#fff";
    for (let y = 0; y < height; y += 8) context.fillRect(Math.min(at, width - 2), y, 2, 4);
    context.fillText(label, Math.min(at + 6, width - context.measureText(label).width - 6), meterTop - 10);
  }
  const meters = song.meters.filter(([beat]) => beat < song.end);
  const meterY = meterTop + METER_PIXELS / 2 + 1;
  drawLabels(context, PRINT, meterY, width, meters.map(([beat, , upper, lower]) => [x(beat), `${upper}/${lower}`]));
}

/**
 * @param {Song} song
 * @param {Transport} transport
 */
function description(song, { track, loop }) {
  if (!track) return "No track is playing";
  const [[, , upper, lower], [, bpm]] = [song.meters[0], song.tempos[0]];
  const looping = loop ? `, looping from ${loop.map((beat) => positionText(song, beat)).join(" to ")}` : "";
  return `${barAt(song, song.end).number} bars, starting in ${upper}/${lower} at ${short(bpm)} bpm${looping}`;
}

/**
 * The section that a beat is in, or else its phrase of four bars.
 * @param {Song} song
 * @param {number} beat
 */
function loopAround(song, beat) {
  const origin = lapStart(song, beat);
  const section = sectionSpans(song).findLast(({ from }) => from <= beat - origin);
  if (section) return [origin + section.from, origin + section.to];
  let first = barAt(song, Math.max(0, beat));
  while (first.number % LOOP_BARS) first = barAt(song, first.start - 1e-3);
  let last = first;
  for (let count = 1; count < LOOP_BARS; count++) last = barAt(song, last.end);
  return [first.start, song.repeats ? last.end : Math.min(last.end, song.end)];
}

/** @type {(song: Song, place: string | number) => number} */
const beatOf = ({ sections }, place) => sections.find(([, name]) => name === place)?.[0] ?? Number(place);

/** @type {(beat: number, span?: [number, number]) => boolean} */
const isWithin = (beat, span) => span !== undefined && span[0] <= beat && beat < span[1];

/**
 * Where the first seek that waits will go. It drops any that wait for a later line.
 * @param {Song} song
 * @param {Transport} transport
 */
function queuedBeat(song, transport) {
  const first = transport.waiting.find(({ command }) => command.includes("/beat/seek"));
  const waiting = transport.waiting.filter(({ beat }) => beat === first?.beat);
  const place = waitingFor({ ...transport, waiting }, "/beat/seek").at(-1);
  return place === undefined ? undefined : beatOf(song, place);
}

/**
 * Whether the song will loop. A loop whose end it has passed, or is about to jump past, does not count.
 * @param {Song} song
 * @param {Transport} transport
 */
function willLoop(song, transport) {
  const beat = queuedBeat(song, transport);
  if (beat === undefined) return transport.will_loop;
  const changes = waitingFor(transport, "/beat/loop");
  return changes.length ? changes.at(-1) !== undefined : beat < (transport.loop?.[1] ?? -Infinity);
}

/** @type {(app: Console) => Panel} */
export function songPanel(app) {
  /** @param {string | number} place A loop that is on goes along, or the song would leave it behind. */
  function seek(place) {
    const { song, transport } = app.state();
    const beat = beatOf(song, place);
    const takesLoop = willLoop(song, transport) && (!isWithin(beat, transport.loop) || waitingFor(transport, "/beat/loop").length);
    if (takesLoop) launchTogether(app, ["/beat/loop", ...loopAround(song, beat)], ["/beat/seek", place]);
    else launch(app, "/beat/seek", place);
  }
  const pads = keyed(byId("sections"), (name) => namedButton("pad", name, () => seek(name)));
  function toggleLoop() {
    const { song, transport } = app.state();
    if (!transport.track) return;
    const span = willLoop(song, transport) ? [] : loopAround(song, queuedBeat(song, transport) ?? app.beat());
    const loopChange = transport.waiting.findLast(({ command }) => command.includes("/beat/loop"));
    if (loopChange) app.send("/at", loopChange.beat, "/beat/loop", ...span);
    else app.send("/beat/loop", ...span);
  }
  byId("loop").onclick = toggleLoop;
  shortcut("l", toggleLoop);
  byId("lanes").onclick = (/** @type {MouseEvent} */ event) => {
    const { song, transport } = app.state();
    const beat = (song.end * event.offsetX) / byId("lanes").clientWidth;
    const section = sectionSpans(song).findLast(({ from }) => from <= beat);
    if (transport.track) seek(section?.name ?? barAt(song, beat).start);
  };
  new ResizeObserver(app.redraw).observe(byId("lanes"));
  return {
    id: "arrangement",
    parts: ["song", "transport"],
    draw({ song, transport }) {
      drawLanes(song, transport);
      set(byId("lanes"), { ariaLabel: description(song, transport) });
      show("timeline-why", transport.track ? "" : "Start a track to see its bars, sections and tempo.");
      const queued = waitingFor(transport, "/beat/seek");
      for (const [name, pad] of pads(song.sections.map(([, name]) => name))) {
        showPad(pad, name === transport.section, queued.includes(name));
      }
      light(byId("loop"), willLoop(song, transport));
      forbid(byId("loop"), !transport.track && STOPPED);
      byId("playhead").hidden = !transport.track;
    },
    animate({ song }) {
      if (!app.client.connected) return;
      const beat = app.beat();
      byId("playhead").style.translate = `${100 * shareOf(beat - lapStart(song, beat), [0, song.end])}%`;
    },
  };
}
