/** @typedef {number | boolean | string} Argument */
/** @typedef {string | number} Name A string, or the id that the project gives it. */

/** Every command as a method. None waits for the server. Some chain: `client.at(64).setTerrain("sea")`. */
export class Commands {
  #route;

  /** @param {(address: string, args: Argument[]) => void} route where commands go */
  constructor(route) {
    this.#route = route;
  }

  /**
   * Any command, by its OSC address.
   * @param {string} address
   * @param {...Argument} args
   */
  send(address, ...args) {
    this.#route(address, args);
  }

  /**
   * Replaces the boundaries. Takes `{16: "burrow", 32: "sea"}`, a Map, or [beat, name] pairs.
   * @param {Record<number, Name> | Iterable<[number, Name]>} terrainByBeat
   */
  setZones(terrainByBeat) {
    const zones = Symbol.iterator in terrainByBeat ? [...terrainByBeat] : Object.entries(terrainByBeat);
    this.send("/zones", ...zones.flatMap(([beat, name]) => [Number(beat), name]));
  }

  /**
   * The ping, and echoes from the nearest walls.
   * @param {...number} distances
   */
  ping(...distances) {
    this.send("/ping", ...distances);
  }

  /**
   * A ping whose echoes come from each wall's side.
   * @param {Iterable<[dx: number, dy: number]>} walls
   */
  pingWalls(walls) {
    this.send("/ping/walls", ...[...walls].flat());
  }

  /**
   * Places many emitters at once. Takes `{guard: [3, 4]}`, a Map, or [id, place] pairs.
   * @param {Record<string, number[]> | Iterable<[Name, number[]]>} placeById
   */
  moveEmitters(placeById) {
    const moves = Symbol.iterator in placeById ? [...placeById] : Object.entries(placeById);
    this.send("/emitters/move", ...moves.flatMap(([id, [x, y, z = 0]]) => [id, x, y, z]));
  }

  // generated: methods, by `make references`

  /**
   * Runs a list of commands from the project, in order and on one frame.
   * @param {Name} name
   */
  runAction(name) {
    this.send("/action", name);
  }

  /**
   * Extra delay between device and ear. Moves polls, events and judgement, never the audio.
   * @param {number} ms
   */
  setLatency(ms) {
    this.send("/latency", ms);
  }

  /** Plays clicks to tap along to. */
  startCalibration() {
    this.send("/calibrate/start");
  }

  /** Stops the clicks. */
  stopCalibration() {
    this.send("/calibrate/stop");
  }

  /**
   * A new run: beds and scares on, muffle open, tension 0, no hunters, flashlight on. With no name, the
   * project's default ambience.
   * @param {Name | null} [name]
   */
  startAmbience(name) {
    this.send("/ambience/start", ...given(name));
  }

  /** Ends the run and fades its beds. */
  stopAmbience() {
    this.send("/ambience/stop");
  }

  /** Fades all beds and freezes the run's timers. */
  pauseAmbience() {
    this.send("/ambience/pause");
  }

  /** Ends the pause. */
  resumeAmbience() {
    this.send("/ambience/resume");
  }

  /**
   * Tension follows the larger of this and the hunters' value.
   * @param {number} target
   */
  setTension(target) {
    this.send("/tension", target);
  }

  /**
   * As /tension, but it never starts a run. A scene uses it.
   * @param {number} target
   */
  setAmbienceTension(target) {
    this.send("/ambience/tension", target);
  }

  /**
   * Adds or moves a hunter, in tiles from the player, +dx to the right and +dy ahead. Fine at frame rate.
   * @param {Name} id
   * @param {Name} kind
   * @param {number} dx
   * @param {number} dy
   * @param {boolean} [alert]
   */
  setHunter(id, kind, dx, dy, alert = false) {
    this.send("/hunter", id, kind, dx, dy, Boolean(alert));
  }

  /**
   * Removes one hunter, or all.
   * @param {Name | null} [id]
   */
  removeHunter(id) {
    this.send("/hunter/remove", ...given(id));
  }

  /**
   * Plays a sound, panned and attenuated by position.
   * @param {Name} name
   * @param {number} dx
   * @param {number} dy
   */
  place(name, dx, dy) {
    this.send("/place", name, dx, dy);
  }

  /**
   * The switch sounds when it changes. There is a hiss while it is off.
   * @param {boolean} on
   */
  setFlashlight(on) {
    this.send("/flashlight", Boolean(on));
  }

  /** Closes the muffle. No hunters or scares until /ambience/start. */
  death() {
    this.send("/death");
  }

  /**
   * Plays a sound on an emitter, which exists from its first mention, from a time in the sound. A loop that
   * it already plays goes on.
   * @param {Name} id
   * @param {Name} name
   * @param {number} [gain]
   * @param {number} [semitones]
   * @param {number} [fromSeconds]
   */
  playEmitter(id, name, gain = 1, semitones = 0, fromSeconds = 0) {
    this.send("/emitter/play", id, name, gain, semitones, fromSeconds);
  }

  /**
   * Plays a sound at a place, with no emitter to keep.
   * @param {Name} name
   * @param {number} x
   * @param {number} y
   * @param {number} [z]
   * @param {number} [gain]
   */
  playOneshot(name, x, y, z = 0, gain = 1) {
    this.send("/oneshot", name, x, y, z, gain);
  }

  /**
   * Places an emitter. Fine at frame rate. Until its first move it plays flat.
   * @param {Name} id
   * @param {number} x
   * @param {number} y
   * @param {number} [z]
   */
  moveEmitter(id, x, y, z = 0) {
    this.send("/emitter/move", id, x, y, z);
  }

  /**
   * Teleports an emitter, with no glide and no Doppler.
   * @param {Name} id
   * @param {number} x
   * @param {number} y
   * @param {number} [z]
   */
  jumpEmitter(id, x, y, z = 0) {
    this.send("/emitter/jump", id, x, y, z);
  }

  /**
   * Points the cones of an emitter's sounds, in degrees, as /listener does. Fine at frame rate.
   * @param {Name} id
   * @param {number} heading
   * @param {number} [pitch]
   */
  faceEmitter(id, heading, pitch = 0) {
    this.send("/emitter/face", id, heading, pitch);
  }

  /**
   * Sends an emitter's sounds to a room, at that send or else at their own. With no name, each goes to its
   * own reverb again.
   * @param {Name} id
   * @param {Name | null} [name]
   * @param {number | null} [send]
   */
  setEmitterReverb(id, name, send) {
    this.send("/emitter/reverb", ...given(id, name, send));
  }

  /**
   * Moves an emitter's gain (0 to 4), semitones (−48 to 48), pan (−1 to 1) or occlusion (0 to 1). The value
   * is clamped.
   * @param {Name} id
   * @param {string} key
   * @param {number} value
   * @param {number} [seconds]
   */
  setEmitter(id, key, value, seconds = 0) {
    this.send("/emitter/set", id, key, value, seconds);
  }

  /**
   * Gives an emitter its own value of a parameter, in place of the global one. Fine at frame rate.
   * @param {Name} id
   * @param {Name} name
   * @param {number | string} value
   */
  setEmitterParam(id, name, value) {
    this.send("/emitter/param", id, name, value);
  }

  /**
   * Holds an emitter's sounds, which later go on from where they were.
   * @param {Name} id
   * @param {boolean} on
   */
  pauseEmitter(id, on) {
    this.send("/emitter/pause", id, Boolean(on));
  }

  /**
   * Fades out all of an emitter's sounds.
   * @param {Name} id
   * @param {number} [seconds]
   */
  stopEmitter(id, seconds = 0) {
    this.send("/emitter/stop", id, seconds);
  }

  /**
   * Lets go of an emitter's sounds. A loop with something after it ends its turn and goes on to that. Other
   * loops fade over their `release`, a scatter stops, and one-shots ring out.
   * @param {Name} id
   */
  releaseEmitter(id) {
    this.send("/emitter/release", id);
  }

  /**
   * Releases an emitter, and forgets it once it is silent. Send it when the emitter's owner goes.
   * @param {Name} id
   */
  freeEmitter(id) {
    this.send("/emitter/free", id);
  }

  /**
   * Stops and forgets one emitter, or all.
   * @param {Name | null} [id]
   */
  removeEmitter(id) {
    this.send("/emitter/remove", ...given(id));
  }

  /**
   * Places the listener. At heading 0 it faces +y, with +x on its right and +z up. Angles are in degrees: the
   * heading turns clockwise, positive pitch looks up, and positive roll drops the right ear.
   * @param {number} x
   * @param {number} y
   * @param {number} [z]
   * @param {number} [heading]
   * @param {number} [pitch]
   * @param {number} [roll]
   */
  moveListener(x, y, z = 0, heading = 0, pitch = 0, roll = 0) {
    this.send("/listener", x, y, z, heading, pitch, roll);
  }

  /**
   * Teleports the listener, with no glide and no Doppler. It faces as it did.
   * @param {number} x
   * @param {number} y
   * @param {number} [z]
   */
  jumpListener(x, y, z = 0) {
    this.send("/listener/jump", x, y, z);
  }

  /**
   * The folder of localized/ whose files stand in, from the next play on. With no name, none does.
   * @param {Name | null} [name]
   */
  setLanguage(name) {
    this.send("/language", ...given(name));
  }

  /**
   * Plays an instrument until the same note comes with velocity 0.
   * @param {Name} name
   * @param {number} midi
   * @param {number} velocity
   */
  playNote(name, midi, velocity) {
    this.send("/note", name, midi, velocity);
  }

  /**
   * Four or more taps set the tempo. While the music is stopped, they set that of the next start.
   * @param {number} [age]
   */
  tapTempo(age = 0) {
    this.send("/beat/tap", age);
  }

  /**
   * A track that is launched keeps the tempo that is playing.
   * @param {boolean} on
   */
  holdTempo(on) {
    this.send("/beat/hold", Boolean(on));
  }

  /**
   * Hurries or drags the music by that share of its tempo, until it is sent 0 or the music jumps. It bends
   * the pitch of a recording, like a hand on a turntable.
   * @param {number} share
   */
  nudge(share) {
    this.send("/beat/nudge", share);
  }

  /**
   * Clicks on the `cue` bus while music plays, with the bar line accented.
   * @param {boolean} on
   */
  setMetronome(on) {
    this.send("/metronome", Boolean(on));
  }

  /**
   * Joins or leaves Ableton Link.
   * @param {boolean} on
   */
  setLink(on) {
    this.send("/link", Boolean(on));
  }

  /**
   * Moves a setting, such as world.gain, clamped to its range. Snapshots are laid over it.
   * @param {Name} setting
   * @param {number} value
   * @param {number | null} [seconds]
   */
  setSetting(setting, value, seconds) {
    this.send("/set", ...given(setting, value, seconds));
  }

  /**
   * Gives a setting the project's value again. The gain of a part then follows its tracks again.
   * @param {Name} setting
   * @param {number | null} [seconds]
   */
  unsetSetting(setting, seconds) {
    this.send("/unset", ...given(setting, seconds));
  }

  /**
   * Fades a snapshot to an amount, in its own time unless told. 0 takes it off.
   * @param {Name} name
   * @param {number} [amount]
   * @param {number | null} [seconds]
   */
  setSnapshot(name, amount = 1, seconds) {
    this.send("/snapshot", ...given(name, amount, seconds));
  }

  /**
   * Sets the player's volume of a bus, or of a part of the music. No setting or snapshot overrides it.
   * @param {Name} name
   * @param {number} gain
   * @param {number | null} [seconds]
   */
  setVolume(name, gain, seconds) {
    this.send("/volume", ...given(name, gain, seconds));
  }

  /**
   * Silences a bus or a part, and keeps its volume.
   * @param {Name} name
   * @param {boolean} on
   */
  mute(name, on) {
    this.send("/mute", name, Boolean(on));
  }

  /**
   * While any bus or part is soloed, only those are heard, with their reverb.
   * @param {Name} name
   * @param {boolean} on
   */
  solo(name, on) {
    this.send("/solo", name, Boolean(on));
  }

  /** Takes every solo off. */
  unsolo() {
    this.send("/unsolo");
  }

  /**
   * Holds the sounds on a bus and below it, which later go on from where they were. So does the beat, if the
   * music is there.
   * @param {Name} name
   * @param {boolean} on
   */
  pauseBus(name, on) {
    this.send("/bus/pause", name, Boolean(on));
  }

  /**
   * Fades out the sounds, beds, loops and music on a bus and below it, for good.
   * @param {Name} name
   * @param {number} [seconds]
   */
  stopBus(name, seconds = 0.02) {
    this.send("/bus/stop", name, seconds);
  }

  /** Silence at once, tails too, and nothing waits any longer. Faders, settings and snapshots stay. */
  panic() {
    this.send("/panic");
  }

  /**
   * Moves the low-pass over everything.
   * @param {number} hz
   * @param {number | null} [seconds]
   */
  muffle(hz, seconds) {
    this.send("/muffle", ...given(hz, seconds));
  }

  /**
   * Makes placed sounds binaural, with a short crossfade. Music and sounds with no place are untouched.
   * @param {boolean} on
   */
  setHeadphones(on) {
    this.send("/headphones", Boolean(on));
  }

  /**
   * Goes to a track by the first of the `transitions` that fits, or else crossfades at once, over `seconds`
   * or 1 s. It waits at least until `at`. Naming the track that plays only calls off a transition that waits.
   * @param {Name} track
   * @param {number | null} [seconds]
   * @param {string | null} [at]
   */
  music(track, seconds, at) {
    this.send("/music", ...given(track, seconds, at));
  }

  /**
   * Starts a loop on the next bar line, in place of any other on its bus. With no music playing it starts the
   * clock at once, at its own tempo.
   * @param {Name} name
   */
  startLoop(name) {
    this.send("/loop/start", name);
  }

  /**
   * Stops a loop, or those on a bus and below it, on the next bar line. The clock goes on.
   * @param {Name} name
   */
  stopLoop(name) {
    this.send("/loop/stop", name);
  }

  /**
   * Goes to where the music would be, had it run on from one beat to the other: round its loop, or to its
   * end. Starts the track first if another is playing. What waits for a beat goes on waiting, and so does
   * /music.
   * @param {number} from
   * @param {number} to
   * @param {Name | null} [track]
   */
  rejoin(from, to, track) {
    this.send("/beat/rejoin", ...given(from, to, track));
  }

  /**
   * Asks for /event/emitter: when the emitter's last sound ends, or at once if it has none.
   * @param {Name} id
   */
  awaitEmitter(id) {
    this.send("/emitter/await", id);
  }

  /**
   * Changes terrain now, and drops the track's own plan.
   * @param {Name} name
   */
  setTerrain(name) {
    this.send("/terrain", name);
  }

  /**
   * Opens the low-pass, and adds a harmony and an arpeggio.
   * @param {boolean} on
   */
  setFever(on) {
    this.send("/fever", Boolean(on));
  }

  /** Silence and a fresh state, back at the seed. Subscriptions and latency stay. */
  reset() {
    this.send("/reset");
  }

  /**
   * Plays a sound. Gain 0 plays nothing.
   * @param {Name} name
   * @param {number} [gain]
   * @param {number} [pan]
   * @param {number} [semitones]
   */
  play(name, gain = 1, pan = 0, semitones = 0) {
    this.send("/play", name, gain, pan, semitones);
  }

  /**
   * Fades out every play of a sound: on emitters and in containers too.
   * @param {Name} name
   * @param {number} [seconds]
   */
  stopSound(name, seconds = 0) {
    this.send("/stop", name, seconds);
  }

  /**
   * Sets a parameter that sounds and beds follow: to a label, or to a number, clamped to its range.
   * @param {Name} name
   * @param {number | string} value
   */
  setParam(name, value) {
    this.send("/param", name, value);
  }

  /**
   * Fades a continuous sound in or out.
   * @param {Name} name
   * @param {number} gain
   */
  setBed(name, gain) {
    this.send("/bed", name, gain);
  }

  /**
   * Starts a track from that beat, with its own loop and plan of terrains. Negative beats are a count-in.
   * Ends fever and drops pending /at.
   * @param {Name} [track]
   * @param {number | string} [beat]
   * @param {number} [speed]
   */
  start(track = 1, beat = 0, speed = 1) {
    this.send("/beat/start", track, beat, speed);
  }

  /** Stops the music, loops too, and drops pending /at. */
  stop() {
    this.send("/beat/stop");
  }

  /** Holds the beat. */
  pause() {
    this.send("/beat/pause");
  }

  /** Goes on from the very beat of the pause. */
  resume() {
    this.send("/beat/resume");
  }

  /**
   * Jumps. Keeps the loop, zones, speed, fever and a pause; drops pending /at.
   * @param {number | string} beat
   */
  seek(beat) {
    this.send("/beat/seek", beat);
  }

  /**
   * At `to` the beat goes to `from`, as a new run, with no gap. What waits for a beat goes on waiting. None
   * clears it.
   * @param {number | string | null} [from]
   * @param {number | string | null} [to]
   */
  setLoop(from, to) {
    this.send("/beat/loop", ...given(from, to));
  }

  /**
   * Multiplies the whole tempo map, and leaves pitch alone. A recording takes 0.5 to 1.5, unless it has
   * `keep_pitch: false`.
   * @param {number} multiplier
   */
  setSpeed(multiplier) {
    this.send("/beat/speed", multiplier);
  }

  /**
   * Sets the speed that gives this tempo at the present beat, within the range of speeds. With `beats` it
   * gets there evenly over so many.
   * @param {number} bpm
   * @param {number} [beats]
   */
  setBpm(bpm, beats = 0) {
    this.send("/beat/bpm", bpm, beats);
  }

  /**
   * The same commands, held back. Runs any command on that beat, or now if it has passed.
   * @param {number | string} beat
   */
  at(beat) {
    return this.#held("/at", beat);
  }

  /** The same commands, held back. Runs a command on the next beat: /next/beat/play/drip. */
  nextBeat() {
    return this.#held("/next/beat");
  }

  /** The same commands, held back. Runs a command on the next bar line: /next/bar/terrain/sea. */
  nextBar() {
    return this.#held("/next/bar");
  }

  /**
   * The same commands, held back. Runs a command on the next bar whose number, from 0, is a multiple of
   * `count`: /next/bars/8/ping.
   * @param {number} count
   */
  nextBars(count) {
    return this.#held("/next/bars", count);
  }

  /** The same commands, held back. Runs a command where the next section starts, or the track ends:
   * /next/section/beat/seek/chorus. */
  nextSection() {
    return this.#held("/next/section");
  }

  // generated: end

  /**
   * @param {string} wrapper
   * @param {...Argument} own
   */
  #held(wrapper, ...own) {
    if (own.length) return new Commands((address, args) => this.send(wrapper, ...own, address, ...args));
    return new Commands((address, args) => this.send(wrapper + address, ...args));
  }
}

/**
 * Those before the first that was left out. The server has its own defaults for the rest.
 * @param {...(Argument | null | undefined)} args
 */
function given(...args) {
  const count = [...args, null].findIndex((arg) => arg === undefined || arg === null);
  return /** @type {Argument[]} */ (args.slice(0, count));
}
